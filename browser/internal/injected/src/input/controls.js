// Classifies form controls and checks their actionability.

import { dom } from "../dom/accessors.js";
import { getElementId, resolveElementId } from "../dom/ids.js";
import { getShadowRoot } from "../dom/shadow.js";
import { getEditor } from "../fields/editors.js";
import { getEnclosingField, isField } from "../fields/fields.js";
import { isSensitive } from "../fields/sensitive.js";
import { getClickTargets, isDisabled } from "./hit-target.js";
import { getSections, getSegments } from "./segments.js";
import { isCodeEditor, isInputProxy, queryDescendants } from "./widget.js";

/** Input types that accept no typed text, each with an example value. @type {Record<string, string>} */
export const pickerInputExamples = {
  date: "2027-01-31", time: "13:45", "datetime-local": "2027-01-31T13:45", month: "2027-01", week: "2027-W05", color: "#ff8800", range: "",
};

const controlSelector = "input:not([type=hidden]),textarea,select,[contenteditable],[role=textbox],[role=combobox],[role=slider],[role=spinbutton]";

/** Returns el, the control that it labels or is inside, or its only descendant control. @param {Element} el */
function resolveControl(el) {
  if (el instanceof HTMLInputElement || dom.attribute(el, "aria-checked") !== null || getSections(el).length > 0) return el;
  const enclosing = /** @type {HTMLLabelElement | null} */ (Element.prototype.closest.call(el, "label"))?.control ?? getEnclosingField(el);
  if (enclosing) return getEditor(enclosing)?.input ?? enclosing;
  if (dom.attribute(el, "role") === "listbox") return el;
  const descendants = [...(getShadowRoot(el)?.querySelectorAll(controlSelector) ?? []), ...queryDescendants(el, controlSelector)];
  const exposed = descendants.length > 1 ? descendants.filter((control) => dom.attribute(control, "aria-hidden") !== "true") : descendants;
  return exposed.length === 1 || (exposed.length > 1 && getSegments(exposed[0]).length === exposed.length) ? exposed[0] : el;
}

/** @param {Element} el */
function getControlKind(el) {
  if (el instanceof HTMLSelectElement) return "select";
  if (dom.matches(el, "input[type=checkbox i],input[type=radio i],[aria-checked],[aria-pressed],[role=checkbox],[role=switch],[role=radio]")) return "toggle";
  if (el instanceof HTMLInputElement && el.type === "file") return "file";
  if (el instanceof HTMLInputElement && Object.hasOwn(pickerInputExamples, el.type)) return "picker";
  if (dom.matches(el, "[role=slider]:not(input),[role=spinbutton]:not(input)")) return "stepper";
  if (isCodeEditor(el)) return isInputProxy(el) && dom.attribute(el, "aria-multiline") === "false" ? "terminal" : "codeEditor";
  if (isField(el)) return "text";
  return getSections(el).length > 0 ? "sections" : "";
}

/** Returns the kind, state and actionability of the control for id. @param {number} id */
export function inspectControl(id) {
  const target = resolveElementId(id);
  if (!target) return { actionability: "detached" };
  const el = resolveControl(target);
  const kind = getControlKind(el);
  let actionability = "";
  if (isDisabled(el)) actionability = "disabled";
  else if (kind !== "file" && getClickTargets(el).length === 0) actionability = "hidden";
  else if (!["", "select", "toggle", "file"].includes(kind) && dom.matches(el, "input[readonly],textarea[readonly],[aria-readonly=true]")) actionability = "readOnly";
  const isNativeToggle = el instanceof HTMLInputElement && kind === "toggle";
  return {
    id: getElementId(el), kind, actionability, sensitive: isSensitive(el),
    checked: isNativeToggle ? el.checked && !el.indeterminate : dom.matches(el, "[aria-checked=true],[aria-pressed=true]"),
    radio: dom.matches(el, "[type=radio i],[role=radio]"),
    multiple: dom.attribute(el, "multiple") !== null,
    constrained: kind === "picker" || dom.matches(el, "[type=number i],[maxlength]"),
    hasOptions: dom.matches(el, "[role=combobox],[role=listbox],[aria-haspopup=listbox],[role=combobox] input"),
    isProxy: isInputProxy(el),
    placeholder: kind === "text" ? (dom.attribute(el, "placeholder") ?? "").toWellFormed() : "",
  };
}
