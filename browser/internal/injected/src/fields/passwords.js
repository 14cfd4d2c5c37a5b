/** Records every field that has had type=password, so that a "show password" toggle does not make it readable. */
export function trackPasswordFields() {
  /** @type {WeakSet<EventTarget>} */
  const fields = new WeakSet();
  /** @param {MutationRecord[]} records */
  const processRecords = (records) => {
    for (const record of records) if (record.oldValue?.toLowerCase() === "password") fields.add(record.target);
  };
  /** @param {EventTarget} target */
  const addIfPassword = (target) => {
    if (target instanceof HTMLInputElement && target.type === "password") fields.add(target);
  };
  const observer = new MutationObserver(processRecords);
  /** @param {Node} root */
  const observe = (root) => observer.observe(root, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });
  observe(document);
  // A MutationObserver does not enter shadow roots, but focus events propagate out of open ones.
  addEventListener("focusin", (event) => addIfPassword(event.composedPath()[0]), true);
  /** @param {Element} field */
  const has = (field) => {
    processRecords(observer.takeRecords());
    addIfPassword(field);
    return fields.has(field);
  };
  return { observe, has, add: (/** @type {Element} */ field) => fields.add(field) };
}
