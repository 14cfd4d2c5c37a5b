// The part of an element's style that Go's text rules need.

/** Returns the declarations of a computed style that can separate text. @param {CSSStyleDeclaration} style */
export function describeLayout(style) {
  const { display } = style;
  if (display !== "inline") return `display:${display || "inline"}`;
  const left = (parseFloat(style.marginLeft) || 0) + parseFloat(style.paddingLeft);
  const right = (parseFloat(style.marginRight) || 0) + parseFloat(style.paddingRight);
  const { verticalAlign } = style;
  return `display:inline${left || right ? `;margin:0 ${right}px 0 ${left}px` : ""}${verticalAlign === "baseline" ? "" : `;vertical-align:${verticalAlign}`}`;
}
