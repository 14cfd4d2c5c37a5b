// Evaluates to the JSON of a worker's HookState. A bundle has no completion value, so this file cannot import activity/protocol.js.
{
  let state = {};
  performance.addEventListener("glass:reply", (event) => (state = /** @type {CustomEvent} */ (event).detail), { once: true });
  performance.dispatchEvent(new CustomEvent("glass:query", { detail: {} }));
  JSON.stringify(state);
}
