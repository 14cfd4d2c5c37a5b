// Elements that expand and collapse.

import { dom } from "../dom/accessors.js";
import { getElementId, resolveElementId } from "../dom/ids.js";
import { hasVisibleBox } from "./hit-target.js";
import { getRenderedText, queryDescendants } from "./widget.js";

const disclosureSelector = "[aria-expanded],summary,[popovertarget]";

/** Returns the icon or button that toggles a tree item or row, whose label only selects it. @param {Element} el */
function findToggleIcon(el) {
  return queryDescendants(el, "*").find((part) => {
    const description = ["aria-label", "title", "class"].map((name) => dom.attribute(part, name) ?? "").join(" ");
    const isOwn = part.closest("[role=treeitem],[role=row]") === el && getRenderedText(part).trim().length <= 1;
    return isOwn && /expand|collapse|toggle|switcher|caret|chevron|arrow|twist/i.test(description) && hasVisibleBox(part);
  });
}

/** @param {Element} el */
function isExpanded(el) {
  if (el instanceof HTMLButtonElement && el.popoverTargetElement) return dom.matches(el.popoverTargetElement, ":popover-open");
  return dom.matches(el, "[aria-expanded=true],details[open] > summary");
}

/**
 * Describes the disclosure that an element is, is inside, or contains. id is 0 if there is none.
 * @param {number} id
 */
export function inspectDisclosure(id) {
  const target = resolveElementId(id);
  if (!target) return { actionability: "detached" };
  const ownSummary = target instanceof HTMLDetailsElement ? target.querySelector(":scope > summary") : null;
  const descendants = queryDescendants(target, disclosureSelector);
  // A leaf of a tree is not toggled by its parent item.
  const enclosing = Element.prototype.closest.call(target, `${disclosureSelector},[role=treeitem],[role=group]`);
  const el = ownSummary ?? (enclosing === target || descendants.length !== 1 ? enclosing : descendants[0]);
  if (!el || !dom.matches(el, disclosureSelector)) return { id: 0 };
  const isTreeItem = dom.matches(el, "[role=treeitem],[role=row]");
  const icon = isTreeItem ? findToggleIcon(el) : undefined;
  return {
    id: getElementId(el), toggleID: getElementId(icon ?? el), expanded: isExpanded(el),
    usesArrowKeys: isTreeItem && !icon && dom.attribute(el, "tabindex") !== null,
    hasPopup: dom.matches(el, "[role=combobox],[aria-haspopup]:not([aria-haspopup=false])"),
  };
}
