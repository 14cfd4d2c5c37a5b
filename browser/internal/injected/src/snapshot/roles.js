// Roles and states, following HTML-AAM and ARIA. Purely generic roles are omitted.

import { createWordSet, dom } from "../dom/accessors.js";
import { hasDocument } from "../dom/shadow.js";

export const controlRoles = createWordSet(`link button checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem
  textbox searchbox combobox listbox slider spinbutton file clickable`);
/** The controls that have a value, which is never their name. */
export const fieldRoles = createWordSet("textbox searchbox combobox listbox slider spinbutton file");
export const regionRoles = createWordSet("main navigation banner contentinfo complementary search form region dialog alertdialog scrollable frame");
const structureRoles = createWordSet(`heading list listitem table grid treegrid row cell gridcell columnheader rowheader img
  alert status menu menubar tablist tabpanel tree radiogroup group progressbar meter`);

/** @type {Map<string, string>} */
const rolesByTag = new Map(Object.entries({
  button: "button", summary: "button", textarea: "textbox", img: "img", iframe: "frame", frame: "frame",
  h1: "heading", h2: "heading", h3: "heading", h4: "heading", h5: "heading", h6: "heading",
  ul: "list", ol: "list", menu: "list", li: "listitem", table: "table", tr: "row", fieldset: "group",
  main: "main", nav: "navigation", aside: "complementary", search: "search", dialog: "dialog",
  progress: "progressbar", meter: "meter", output: "status", video: "video", audio: "audio", canvas: "canvas",
}));

/** @type {Map<string, string>} */
const rolesByInputType = new Map(Object.entries({
  button: "button", submit: "button", reset: "button", image: "button", checkbox: "checkbox", radio: "radio",
  range: "slider", number: "spinbutton", search: "searchbox", file: "file",
}));

/** Returns the role of el, or "" if the outline shows none. @param {Element} el @param {string} tag @param {boolean} hasAria */
export function getRole(el, tag, hasAria) {
  const implicitRole = getImplicitRole(el, tag, hasAria);
  if (!hasAria || implicitRole === "frame" || implicitRole === "file") return implicitRole;
  for (const role of dom.attribute(el, "role")?.toLowerCase().split(/\s+/) ?? []) {
    if (controlRoles.has(role) || role === "gridcell") return role;
    // A non-control role does not override an implicit control role.
    if (controlRoles.has(implicitRole)) break;
    if (role === "none" || role === "presentation") return "";
    if (role === "image") return "img";
    if (role !== "frame" && (regionRoles.has(role) || structureRoles.has(role))) return role;
  }
  return implicitRole;
}

/** @param {Element} el @param {string} tag @param {boolean} hasAria */
function getImplicitRole(el, tag, hasAria) {
  switch (tag) {
    case "a":
    case "area":
      return dom.attribute(el, "href") !== null || dom.attribute(el, "xlink:href") !== null ? "link" : "";
    case "input":
      if (!(el instanceof HTMLInputElement)) return "";
      return rolesByInputType.get(el.type) ?? (el.list ? "combobox" : "textbox");
    case "select":
      return el instanceof HTMLSelectElement && (el.multiple || el.size > 1) ? "listbox" : "combobox";
    case "td":
      return isInGrid(el) ? "gridcell" : "cell";
    case "th":
      return isRowHeader(el) ? "rowheader" : "columnheader";
    case "object":
      return hasDocument(el) ? "frame" : "";
    case "header":
    case "footer":
      if (dom.matches(el, ":is(article,aside,main,nav,section) *")) return "";
      return tag === "header" ? "banner" : "contentinfo";
    case "form":
    case "section":
      if (!hasAria || !dom.matches(el, "[aria-label],[aria-labelledby]")) return "";
      return tag === "form" ? "form" : "region";
    default:
      return rolesByTag.get(tag) ?? "";
  }
}

/** @param {Element} cell */
function isInGrid(cell) {
  const table = Element.prototype.closest.call(cell, "table");
  return table !== null && /grid/.test(dom.attribute(table, "role") ?? "");
}

/** @param {Element} header */
function isRowHeader(header) {
  const scope = dom.attribute(header, "scope")?.toLowerCase();
  if (scope) return scope.startsWith("row");
  return [header.previousElementSibling, header.nextElementSibling].some((cell) => cell && dom.matches(cell, ":not(thead) > tr > td:not(:empty)"));
}

/** Returns the bounds of a slider or spin button as a state, or "". @param {Element} el */
function getRange(el) {
  const isNative = el instanceof HTMLInputElement && (el.type === "range" || el.type === "number");
  if (!isNative && !dom.matches(el, "[role=slider],[role=spinbutton]")) return "";
  const defaults = dom.matches(el, "[type=range i]") ? { min: "0", max: "100" } : { min: "", max: "" };
  const [min, max] = /** @type {const} */ (["min", "max"]).map((name) => {
    const bound = parseFloat(dom.attribute(el, `aria-value${name}`) ?? dom.attribute(el, name) ?? defaults[name]);
    return Math.abs(bound) < Number.MAX_SAFE_INTEGER ? String(bound) : "";
  });
  return min || max ? `range=${min}..${max}` : "";
}

/** The outline state for each value of an ARIA attribute. @type {[string, Record<string, string>][]} */
const ariaStates = [
  ["aria-checked", { true: "checked", mixed: "mixed" }],
  ["aria-pressed", { true: "pressed", mixed: "mixed" }],
  ["aria-selected", { true: "selected" }],
  ["aria-expanded", { true: "expanded", false: "collapsed" }],
  ["aria-current", { true: "current", page: "current", step: "current", location: "current", date: "current" }],
  ["aria-sort", { ascending: "ascending", descending: "descending" }],
  ["aria-disabled", { true: "disabled" }],
  ["aria-readonly", { true: "readonly" }],
  ["aria-required", { true: "required" }],
  ["aria-invalid", { true: "invalid" }],
  ["aria-modal", { true: "modal" }],
];
const formattedInputTypes = createWordSet("date time datetime-local month week color");

/** @param {Element} el @param {string} tag @param {boolean} hasAria */
export function getStates(el, tag, hasAria) {
  /** @type {Set<string>} */
  const states = new Set();
  if (el instanceof HTMLInputElement) {
    if (formattedInputTypes.has(el.type)) states.add(el.type);
    if (el.type === "checkbox" && el.indeterminate) states.add("mixed");
    else if (el.checked) states.add("checked");
  }
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement || el instanceof HTMLSelectElement) {
    if (el.required) states.add("required");
    if ("readOnly" in el && el.readOnly) states.add("readonly");
    if ("multiple" in el && el.multiple) states.add("multiple");
    if (dom.matches(el, ":user-invalid")) states.add("invalid");
  }
  if (tag === "summary") states.add(dom.matches(el, "[open] > *") ? "expanded" : "collapsed");
  else if (tag === "dialog" && dom.matches(el, ":modal")) states.add("modal");
  else if (dom.matches(el, ":disabled")) states.add("disabled");
  for (const [attribute, names] of hasAria ? ariaStates : []) {
    const value = dom.attribute(el, attribute);
    if (value !== null && Object.hasOwn(names, value)) states.add(names[value]);
  }
  return [...states, getRange(el)].join(" ");
}
