/** Returns false for an event to cancel. @typedef {(event: Event) => boolean} InputFilter */

/** A filter stops cancelling after this many milliseconds, so that one left by a failed call cannot block the user. */
const filterLifetime = 5000;
const interceptedEventTypes = "pointermove pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu keydown beforeinput paste dragstart dragover";

/**
 * Cancels input events that would reach the wrong element, and returns the function that sets the filter.
 * Its listeners precede the page's, so the page can neither observe nor suppress such an event.
 */
export function installInputInterceptor() {
  /** @type {InputFilter | null} */
  let filter = null;
  let deadline = 0;
  /** @param {Event} event */
  const handleEvent = (event) => {
    if (!filter || !event.isTrusted || filter(event) || performance.now() > deadline) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const addListeners = () => interceptedEventTypes.split(" ").forEach((type) => addEventListener(type, handleEvent, true));
  addListeners();
  return (/** @type {InputFilter | null} */ newFilter) => {
    addListeners(); // document.open() removes listeners.
    filter = newFilter;
    deadline = performance.now() + filterLifetime;
  };
}
