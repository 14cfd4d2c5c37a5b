/**
 * Turns the result of the caller's script, passed as `this`, into plain data.
 * It runs in the page's world, so it avoids JSON and the methods of arrays,
 * which pages replace.
 * @this {unknown}
 * @returns {Promise<unknown>}
 */
async function serializeResult() {
  const maxDepth = 100;
  let remainingValues = 5e6;
  /** @typedef {{value: object, parent: AncestorList | null}} AncestorList */

  /**
   * @param {any} value
   * @param {AncestorList | null} parent
   * @param {number} depth
   * @returns {unknown}
   */
  function serializeValue(value, parent, depth) {
    if (remainingValues-- < 0) throw new RangeError("the result holds over 5 million values; return less");
    if (typeof value === "function") return `[function ${value.name}]`;
    if (typeof value === "bigint") return `${value}`;
    if (typeof value === "symbol") return value.toString();
    if (typeof value === "number" && value - value !== 0) return `${value}`;
    if (typeof value !== "object" || value === null) return value;
    for (let link = parent; link; link = link.parent) if (link.value === value) return "[circular]";
    if (depth > maxDepth) return "[too deep]";
    if (value.window === value) return "[window]";
    if (value instanceof Element) return serializeElement(value);
    if (value instanceof Node) return value.nodeValue ?? value.nodeName;
    if (value instanceof Date) return value.toJSON();
    if (value instanceof Error || value instanceof RegExp || value instanceof URL) return `${value}`;

    const ancestors = { value, parent };
    if (value instanceof Array || value[Symbol.iterator]) {
      const items = [];
      if (value instanceof Array) for (let i = 0; i < value.length; i++) items[i] = serializeValue(value[i], ancestors, depth + 1);
      else for (const item of value) items[items.length] = serializeValue(item, ancestors, depth + 1);
      return items;
    }
    /** @type {Record<string, unknown>} */
    const members = { __proto__: null };
    const hasOwnProperty = {}.hasOwnProperty;
    for (const key in value) {
      // DOMRect and similar types expose their data through inherited getters.
      if (hasOwnProperty.call(value, key) || (!(key in {}) && typeof value[key] !== "function")) members[key] = serializeValue(value[key], ancestors, depth + 1);
    }
    return members;
  }

  /** @param {Element} element */
  function serializeElement(element) {
    const html = element.outerHTML;
    return html.length > 500 ? `${html.slice(0, 500)}…` : html;
  }

  return serializeValue(await (typeof this === "function" ? this() : this), null, 0);
}
