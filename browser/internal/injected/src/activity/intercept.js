// Wraps the page's native functions. A proxy keeps their name, length, prototype and "[native code]" source.

const { apply } = Reflect;

/**
 * Replaces owner[name], if it exists. intercept calls the original with callNative.
 * @param {any} owner @param {string} name
 * @param {(callNative: (parameters: any[]) => any, parameters: any[], receiver: any) => unknown} intercept
 */
export function interceptMethod(owner, name, intercept) {
  if (!owner?.[name]) return;
  owner[name] = new Proxy(owner[name], {
    apply: (native, receiver, parameters) => intercept((forwarded) => apply(native, receiver, forwarded), parameters, receiver),
  });
}

/** Calls onRead whenever the page reads the accessor owner[name]. @param {object} owner @param {string} name @param {() => void} onRead */
export function interceptGetter(owner, name, onRead) {
  const descriptor = Object.getOwnPropertyDescriptor(owner, name);
  interceptMethod(descriptor, "get", (callNative, parameters) => {
    onRead();
    return callNative(parameters);
  });
  if (descriptor) Object.defineProperty(owner, name, descriptor);
}

/** Calls install before the first access to any of some globals that the global object inherits. @param {string[]} names @param {() => void} install */
export function installOnFirstUse(names, install) {
  const installOnce = () => {
    for (const name of names) Reflect.deleteProperty(globalThis, name);
    install();
    return globalThis;
  };
  for (const name of names) {
    Object.defineProperty(globalThis, name, {
      configurable: true,
      get: () => Reflect.get(installOnce(), name),
      set(value) {
        Reflect.set(installOnce(), name, value);
      },
    });
  }
}
