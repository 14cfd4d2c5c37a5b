/**
 * Calls the page function name. Runtime.callFunctionOn takes one function declaration, so this file cannot import shared.js.
 * @param {string} name
 * @param {...unknown} parameters
 * @returns {unknown}
 */
function callPageFunction(name, ...parameters) {
  const pageFunction = Reflect.get(globalThis, Symbol.for("glass"))?.pageFunctions[name];
  if (!pageFunction) throw "no library";
  return pageFunction(...parameters);
}
