function callPageFunction(o,...t){const n=Reflect.get(globalThis,Symbol.for("glass"))?.pageFunctions[o];if(!n)throw"no library";return n(...t)}
