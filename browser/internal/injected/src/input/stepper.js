// ARIA sliders and spin buttons, which have no text to replace.

import { waitForFrame } from "../activity/scheduling.js";
import { dom } from "../dom/accessors.js";
import { getElementId, resolveElementId } from "../dom/ids.js";
import { getSections } from "./segments.js";
import { getTextContent } from "./widget.js";

/** @param {Element} el */
function describeStepper(el) {
  const [value, min, max] = ["now", "min", "max"].map((suffix) => parseFloat(dom.attribute(el, `aria-value${suffix}`) ?? "")).map((number) => (Number.isFinite(number) ? number : null));
  return { id: getElementId(el), value, min, max, text: getTextContent(el).trim().toWellFormed(), editable: el instanceof HTMLElement && el.isContentEditable };
}

/** Returns the state of a stepper, or of each section of a date or time field, after the next frame. @param {number} id */
export async function readSteppers(id) {
  await waitForFrame();
  const el = resolveElementId(id);
  if (!el) return [];
  const sections = getSections(el);
  return (sections.length > 0 ? sections : [el]).map(describeStepper);
}
