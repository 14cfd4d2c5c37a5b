// The only state that the bundles share. Each bundle has its own copy of every module that it imports.

/** @import { trackScripts } from "./activity/scripts.js" */
/** @import { libraryExports } from "./entry/library.js" */
/** @import { trackPasswordFields } from "./fields/passwords.js" */
/** @import { installInputInterceptor } from "./input/interceptor.js" */

/**
 * @typedef {object} SharedState
 * @property {Record<string, Function>} pageFunctions the functions that Go calls, by name
 * @property {ReturnType<typeof trackPasswordFields>} passwordFields set by the startup bundle
 * @property {ReturnType<typeof trackScripts>} hasPendingScript set by the startup bundle
 * @property {ReturnType<typeof installInputInterceptor>} setInputFilter set by the startup bundle
 * @property {typeof libraryExports} [library] set by the library bundle, for the extraction bundle
 */

/** A symbol key cannot be clobbered by an element's id or name. entry/call.js uses the same key. @type {SharedState} */
export const shared = (/** @type {any} */ (globalThis)[Symbol.for("glass")] ??= { pageFunctions: {} });
