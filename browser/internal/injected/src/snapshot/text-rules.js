// Where text is separated. The outline, text, Markdown and extracted fields all use these rules.

/** @import { ElementVisibility } from "../visibility/visibility.js" */

/** Returns what separates an element from its surroundings: "b" for a line break, "t " for a space, or "". @param {string} display */
export function getBoundaryRecord(display) {
  if (display === "inline" || display === "contents") return "";
  return display.startsWith("inline") || display.startsWith("ruby") || display === "math" ? "t " : "b";
}

/**
 * Returns a separator for words that only CSS separates, so that 10 and 20 do not become 1020.
 * @param {string} previousText @param {string} text
 * @param {ElementVisibility[]} opened the inline elements that start between the two
 * @param {ElementVisibility[]} closed those that end between them
 */
export function getInlineSeparator(previousText, text, opened, closed) {
  if (opened.length + closed.length === 0) return "";
  const pair = previousText.slice(-1) + text[0];
  if (!/^\w\w$/.test(pair)) return "";
  if (/\d\d/.test(pair)) {
    if (opened.some(({ tag }) => tag === "sup")) return "^";
    if (opened.some(({ tag }) => tag === "sub")) return "_";
    if (closed.some(({ tag }) => tag === "sup" || tag === "sub")) return " ";
  }
  const hasSpacing =
    opened.some(({ style }) => parseFloat(style.marginLeft) + parseFloat(style.paddingLeft) >= 3) ||
    closed.some(({ style }) => parseFloat(style.marginRight) + parseFloat(style.paddingRight) >= 3);
  return hasSpacing ? " " : "";
}
