// Builds the outline as one record per line, which package outline parses:
//   (role id name states detail url   opens a node; the fields are separated by tabs
//   )                                 closes it
//   t text    p text    l id text     text: ordinary, preformatted, or the label of a control
//   b                                 a block boundary
//   h hint    x left top width height the hint and the bounding box of the open node
// In a value, a vertical tab stands for a newline and a form feed for a tab.
// range-cache.js defines two more records.

import { createWordSet, dom } from "../dom/accessors.js";
import { getElementId } from "../dom/ids.js";
import { getShadowRoot, hasDocument, ShadowHostCollector } from "../dom/shadow.js";
import { walkTree } from "../dom/traversal.js";
import { getEditor } from "../fields/editors.js";
import { getEnclosingField, getFieldValue, getValueElement, isField, isFieldByMarkup, isFilled, isReadableEditorView } from "../fields/fields.js";
import { isSensitive } from "../fields/sensitive.js";
import { shared } from "../shared.js";
import { minBoxSize } from "../visibility/bounds.js";
import { computeAncestorVisibility, computeVisibility, ElementVisibility, opaqueTags } from "../visibility/visibility.js";
import { getGeneratedText, mayGenerateText } from "./generated.js";
import { getHint } from "./hints.js";
import { hasInputListener } from "./listeners.js";
import { maxPrefilterDepth } from "./name-prefilter.js";
import { getAuthorName, getFallbackName, getLabels, maxNameLength, truncateName } from "./names.js";
import { controlRoles, fieldRoles, getRole, getStates, regionRoles } from "./roles.js";
import { getBoundaryRecord, getInlineSeparator } from "./text-rules.js";
/** @import { Visitor } from "../dom/traversal.js" */
/** @import { PseudoElement } from "./generated.js" */
/** @import { NamePrefilter } from "./name-prefilter.js" */
/** @import { Checkpoint, RangeCache } from "./range-cache.js" */
/** @import { OutlineRequest } from "./snapshot.js" */
/** @import { TextSearch } from "./text-search.js" */

/**
 * An entry in the traversal stack.
 * @typedef {object} OutlineEntry
 * @property {ElementVisibility} visibility
 * @property {OutlineEntry | null} parent
 * @property {string} role
 * @property {string} boundary the record that goes before and after it
 * @property {boolean} isClickable whether it or an ancestor already counts as clickable
 * @property {OutlineEntry | null} control the nearest inclusive ancestor that is a control
 * @property {number} labelFor the id of the control that it labels
 * @property {number} nameRecordIndex the index of its name record, while the name depends on its content
 * @property {boolean} hasTextAlternative whether its text alternative differs from its visible text
 * @property {boolean} hasOnlyListener whether only a listener makes it clickable
 * @property {boolean} mayGenerateText
 * @property {number} prefilterDepth the remaining depth to which the prefilter applies
 * @property {number} initialTextCount
 * @property {number} textStart
 * @property {number} initialUncacheableCount
 * @property {Checkpoint | null} rangeStart of the range of its children that is being collected
 * @property {Checkpoint | null} rangeEnd
 */

const maxPreviewElements = 200;
const tabsAndNewlines = /[\t\n]/g;
/** The roles on which a listener is for the element itself, and is not delegated from its items. */
const listenerRoles = createWordSet("listitem row cell gridcell columnheader rowheader heading img");
/** The controls that may contain others. */
const containerRoles = createWordSet("listbox clickable row listitem cell gridcell columnheader");
/** The controls that may contain icons with actions of their own, as a tab contains its close button. */
const itemRoles = createWordSet("tab treeitem option");
/** The width and height in pixels below which an element with a listener is a border or a handle. */
const minListenerSize = 6;

/** @implements {Visitor<OutlineEntry | null>} */
export class OutlineBuilder {
  /** @type {string[]} */
  records = [];
  hosts = new ShadowHostCollector();
  textCount = 0;
  atBoundary = true;
  lastText = "";
  /** The inline elements that have opened, and closed, since the last text. @type {ElementVisibility[]} */
  opened = [];
  /** @type {ElementVisibility[]} */
  closed = [];
  /** The visibility of the root's parent. @type {ElementVisibility | null} */
  ancestorVisibility = null;
  /** The remaining element budget. */
  remainingElements = Infinity;
  /** @type {NamePrefilter | null} */
  prefilter = null;
  /** @type {RangeCache | null} */
  rangeCache = null;
  /** The states that depend on the focus. @type {Map<Element, string>} */
  focusStates = new Map();

  /** @param {OutlineRequest} request @param {TextSearch | null} search */
  constructor(request, search) {
    this.request = request;
    this.search = search;
  }

  /** @param {Element} root */
  read(root) {
    const ancestorVisibility = computeAncestorVisibility(root);
    const field = getEnclosingField(root) ?? root;
    if (ancestorVisibility === undefined || (field !== root && !this.readsAsText(field))) return;
    this.ancestorVisibility = ancestorVisibility;
    if (this.request.matchesOnly) this.remainingElements = maxPreviewElements;
    walkTree(root, null, this);
  }

  /** @param {Element} el @param {OutlineEntry | null} parent */
  skip(el, parent) {
    return parent && this.rangeCache ? this.rangeCache.skip(el, parent) : null;
  }

  /** @param {Element} el @param {string} tag @param {OutlineEntry | null} parent @returns {OutlineEntry | null} */
  enter(el, tag, parent) {
    if (this.remainingElements-- <= 0 || (this.request.matchesOnly && parent && hasDocument(el))) return null;
    if (parent?.prefilterDepth && !this.prefilter?.mayMatch(el)) return null;
    if (tag === "br") {
      this.writeBoundary("b");
      return null;
    }
    if ((tag === "div" || tag === "textarea" || tag === "pre") && this.writeEditorPart(el, tag, parent)) return null;
    const visibility = computeVisibility(el, tag, parent ? parent.visibility : this.ancestorVisibility);
    if (visibility === null || ((tag === "input" || tag === "select") && !(visibility.isVisible() && visibility.width >= minBoxSize))) {
      this.addHidden(el, tag, parent);
      return null;
    }
    this.hosts.addVisible(el, tag);

    const entry = this.createEntry(visibility, parent);
    if (entry.boundary) this.writeBoundary(entry.boundary);
    else this.opened.push(visibility);
    this.rangeCache?.enter(entry);
    if (!this.writeNode(entry)) {
      this.leave(entry);
      return null;
    }
    if (this.prefilter && parent?.prefilterDepth !== 0 && !this.needsFullSubtree(entry)) entry.prefilterDepth = (parent?.prefilterDepth ?? maxPrefilterDepth) - 1;
    if ((entry.mayGenerateText = mayGenerateText(el))) this.writeGeneratedText(entry, "::before");
    return entry;
  }

  /** Writes an editor in place of its input, and returns whether el is a part that this replaces. @param {Element} el @param {string} tag @param {OutlineEntry | null} parent */
  writeEditorPart(el, tag, parent) {
    const editor = getEditor(el);
    if (!editor) return false;
    this.rangeCache?.markUncacheable();
    if (el === editor.input && dom.rendered(editor.view, { visibilityProperty: true, opacityProperty: true })) this.writeLeaf(el, tag, parent, "");
    return el !== editor.view || (editor.hasValue && !this.readsAsText(el));
  }

  /** Whether el is the view of an editor, and this traversal is for text that may include its content. @param {Element} el */
  readsAsText(el) {
    return (this.request.plainText || this.search !== null) && isReadableEditorView(el, this.request.access);
  }

  /** @param {OutlineEntry} entry @param {PseudoElement} pseudo */
  writeGeneratedText(entry, pseudo) {
    const text = getGeneratedText(entry.visibility, pseudo);
    if (text) this.writeText(text, entry);
  }

  /** @param {ElementVisibility} visibility @param {OutlineEntry | null} parent @returns {OutlineEntry} */
  createEntry(visibility, parent) {
    return {
      visibility, parent, role: "", boundary: getBoundaryRecord(visibility.display), isClickable: parent?.isClickable ?? false, control: parent?.control ?? null,
      labelFor: parent?.labelFor ?? 0, nameRecordIndex: -1, hasTextAlternative: false, hasOnlyListener: false, mayGenerateText: false,
      prefilterDepth: 0, initialTextCount: this.textCount, textStart: this.search?.length ?? 0,
      initialUncacheableCount: 0, rangeStart: null, rangeEnd: null,
    };
  }

  /** Whether a name search needs the whole subtree: a name from content, a shadow tree, or a modal. @param {OutlineEntry} entry */
  needsFullSubtree({ control, role, visibility: { el, tag } }) {
    if (control || role === "clickable" || role === "heading" || (role !== "" && role === this.request.role)) return true;
    return getShadowRoot(el) !== null || tag === "dialog" || dom.attribute(el, "aria-modal") !== null;
  }

  /** Opens a node if the element has a role, and returns whether to traverse its content. @param {OutlineEntry} entry */
  writeNode(entry) {
    const { visibility } = entry;
    const { el, tag } = visibility;
    let hasAria = false;
    let hasActionAttribute = false;
    const attributes = dom.attributeNames(el);
    for (const name of attributes) {
      if (name === "role" || name.startsWith("aria-")) hasAria = true;
      else if (name === "contenteditable" || name === "onclick" || name === "draggable" || name === "tabindex") hasActionAttribute = true;
    }
    if (entry.control && (tag === "svg" || (hasAria && dom.matches(el, "[aria-hidden=true],[aria-label]:not(img)")))) entry.control.hasTextAlternative = true;

    let role = getRole(el, tag, hasAria);
    const field = isFieldByMarkup(el, tag, attributes) && !this.readsAsText(el);
    if (field && !controlRoles.has(role)) role = "textbox";
    if (field || attributes.includes("aria-labelledby") || attributes.includes("usemap")) this.rangeCache?.markUncacheable();
    if (tag === "label" && el instanceof HTMLLabelElement && el.control) {
      entry.labelFor = getElementId(el.control);
      entry.isClickable = true;
    }
    if (tag === "legend" || tag === "caption") entry.labelFor = entry.parent?.role ? getElementId(entry.parent.visibility.el) : 0;
    if ((role === "group" || (role === "img" && tag !== "img")) && hasAria && dom.attribute(el, "aria-hidden") === "true") role = "";
    const mayBeClickable = !controlRoles.has(role) && role !== "frame" && tag !== "html" && tag !== "body" && !(hasAria && dom.attribute(el, "role") === "toolbar");
    const hasClickableMarkup = mayBeClickable && this.detectClickable(entry, hasActionAttribute, hasAria, role);
    entry.hasOnlyListener = mayBeClickable && !hasClickableMarkup && this.detectListener(entry, role);
    const clickable = hasClickableMarkup || entry.hasOnlyListener;
    if (clickable && role === "") role = "clickable";
    else if (visibility.isScrollable && (role === "" || role === "list")) role = "scrollable";
    const opaque = field || role === "frame" || opaqueTags.has(tag);
    // A region with no visible box of its own may have positioned content. Go drops it if it has none.
    const isBoxlessRegion = !visibility.isInBounds && !opaque && role !== "scrollable" && regionRoles.has(role) && visibility.style.visibility === "visible";
    if (role === "" || !(visibility.isVisible() || isBoxlessRegion)) return !opaque;
    if (opaque && !field && (visibility.width < minBoxSize || visibility.height < minBoxSize) && tag !== "img") return false;

    this.openNode(entry, role, hasAria, field, clickable, isBoxlessRegion ? "boxless" : "");
    if (tag === "img") this.writeImageMap(el, entry);
    return !opaque;
  }

  /** @param {OutlineEntry} entry @param {boolean} hasActionAttribute @param {boolean} hasAria @param {string} role */
  detectClickable(entry, hasActionAttribute, hasAria, role) {
    const { el, tag, style, width, height } = entry.visibility;
    if (role === "" && hasAria && dom.matches(el, "[role=menu] > [aria-haspopup=true]")) return true;
    if (role === "gridcell" && dom.matches(el, "[tabindex],button")) return true;
    if (entry.isClickable) return hasActionAttribute && tag !== "label" && dom.attribute(el, "onclick") !== null;
    if (style.cursor === "pointer") return (entry.isClickable = true);
    return hasActionAttribute && dom.matches(el, role || Math.min(width, height) < minListenerSize ? "[onclick],[draggable=true]" : "[onclick],[draggable=true],[tabindex='0']:not(pre)");
  }

  /** Whether the element has a listener for input to itself. @param {OutlineEntry} entry @param {string} role */
  detectListener({ visibility: { el, tag, width, height, isScrollable }, control, labelFor }, role) {
    if (!hasInputListener(el) || labelFor || isScrollable || tag === "form" || tag === "label" || (role !== "" && !listenerRoles.has(role)) || getEditor(el)) return false;
    if (control && !containerRoles.has(control.role) && !(itemRoles.has(control.role) && (dom.text(el) ?? "").trim().length <= 1)) return false;
    return Math.min(width, height) >= minListenerSize && (role === "img" || width * height < (innerWidth * innerHeight) / 2);
  }

  /** @param {OutlineEntry} entry @param {string} role @param {boolean} hasAria @param {boolean} field @param {boolean} clickable @param {string} states */
  openNode(entry, role, hasAria, field, clickable, states = "") {
    const { el, tag } = entry.visibility;
    const control = clickable || controlRoles.has(role);
    const id = control || this.request.allIds || regionRoles.has(role) || tag === "fieldset" || tag === "table" || (opaqueTags.has(tag) && tag !== "img") ? getElementId(el) : "";
    const name = getAuthorName(el, tag, hasAria) || (role === "frame" ? (dom.attribute(el, "title") ?? "") : "");
    if (hasAria || (control && tag !== "a") || tag === "dialog") states += ` ${getStates(el, tag, hasAria)}`;
    if (clickable && role !== "clickable") states += " clickable";
    // Go consumes these two: it unwraps a container that only delegates events, and keeps inline text on its line.
    if (entry.hasOnlyListener) states += " listener";
    if (role === "clickable" && !entry.boundary) states += " inline";
    if (this.focusStates.has(el)) {
      states += ` ${this.focusStates.get(el)}`;
      this.rangeCache?.markUncacheable();
    }
    let detail = "";
    if (field) {
      const valueElement = getValueElement(el);
      const sensitive = isSensitive(valueElement);
      if (sensitive) states += " sensitive";
      if (this.request.access.ordinary && !sensitive) detail = getFieldValue(valueElement).replace(/\r?\n/g, "\v").replaceAll("\t", "\f");
      else if (isFilled(valueElement)) states += " filled";
    } else if (role !== "link") detail = getStructureDetail(el, tag, role);
    const url = this.request.urls && role === "link" ? getLinkUrl(el) : "";

    entry.role = role;
    if (control && !entry.hasOnlyListener) {
      entry.isClickable ||= role !== "listbox";
      entry.control = entry;
    }
    if (name) this.textCount++;
    else if (control) entry.nameRecordIndex = this.records.length + 1;
    this.records.push(`\n(${role}\t${id}\t`, name && escapeRecordField(truncateName(name, maxNameLength)), `\t${states}\t${detail && escapeRecordField(detail)}\t${url}`);
    if (this.request.boxes && id) this.records.push(`\nx${formatBox(el, role)}`);
    this.writeNativeContent(el, tag);
  }

  /** Writes the content that the browser renders inside a control. @param {Element} el @param {string} tag */
  writeNativeContent(el, tag) {
    if (tag === "select" && el instanceof HTMLSelectElement) {
      for (const option of el.options) if (!option.hidden) this.records.push(`\n(option\t\t${escapeRecordField(option.label)}\t${option.disabled ? "disabled" : ""}\t\t\n)`);
    } else if (tag === "input" && el instanceof HTMLInputElement && /^(submit|reset|button)$/.test(el.type)) {
      const caption = el.value || { submit: "Submit", reset: "Reset" }[el.type];
      if (caption) this.write("\nt", caption);
    }
  }

  /** Lists native controls that a page hides behind custom styling. @param {Element} el @param {string} tag @param {OutlineEntry | null} parent */
  addHidden(el, tag, parent) {
    this.hosts.addHidden(el, parent?.visibility);
    this.rangeCache?.addHidden(el, tag);
    if (parent && (parent.visibility.isCollapsed || !parent.visibility.isVisible())) return;
    if (parent?.role === "group" && dom.rendered(el, { visibilityProperty: true })) {
      // The sections of an empty date field are transparent until it has the focus.
      for (const section of Element.prototype.querySelectorAll.call(el, "[role=spinbutton][contenteditable=true]")) this.writeLeaf(section, dom.tag(section), parent, "");
    }
    if (tag !== "input" && tag !== "select") return;
    // A combobox that takes no typed text may have an input only for the focus.
    if (parent && dom.matches(el, "input[role=combobox]") && dom.rendered(el, { visibilityProperty: true })) return this.writeLeaf(el, tag, parent, "");
    const { type } = /** @type {HTMLInputElement | HTMLSelectElement} */ (el);
    if (!/^(checkbox|radio|file|range|select-one)$/.test(type)) return;
    const labelled = getLabels(el).some((label) => dom.rendered(label, { visibilityProperty: true, opacityProperty: true }));
    const { width, right } = dom.box(el);
    const transparent = width >= minBoxSize && right > 0 && dom.rendered(el, { visibilityProperty: true });
    if (labelled || transparent || type === "file") this.writeLeaf(el, tag, parent, type === "file" && !labelled && !transparent ? "hidden" : "");
  }

  /** @param {Element} image @param {OutlineEntry} entry */
  writeImageMap(image, entry) {
    const name = dom.attribute(image, "usemap")?.slice(1);
    if (name) for (const area of dom.all(dom.root(image), `map[name="${CSS.escape(name)}"] area[href]`)) this.writeLeaf(area, "area", entry, "");
  }

  /** Writes a control that has no box of its own. @param {Element} el @param {string} tag @param {OutlineEntry | null} parent @param {string} states */
  writeLeaf(el, tag, parent, states) {
    const entry = this.createEntry(new ElementVisibility(el, tag, getComputedStyle(el), "inline", parent?.visibility ?? null), null);
    this.openNode(entry, getRole(el, tag, true), true, isField(el), false, states);
    this.leave(entry);
  }

  /** @param {ShadowRoot} root @param {OutlineEntry | null} host */
  enterShadowRoot(root, host) {
    shared.passwordFields.observe(root);
    if (host) this.rangeCache?.enterHost(host);
  }

  /** @param {string} text @param {OutlineEntry | null} parent */
  text(text, parent) {
    if (parent === null) return;
    const { visibility } = parent;
    const blank = text.trim() === "";
    if (blank && this.atBoundary && visibility.tag !== "pre" && visibility.tag !== "code" && text.includes("\n")) return;
    if (!blank && !visibility.isTextVisible()) return;
    const hasExtraWhitespace = visibility.tag === "pre" || text.includes("\n") || text.includes("  ") || text.includes("\t") || (this.atBoundary && text[0] === " " && !blank);
    if (hasExtraWhitespace && (visibility.preservesLines ??= visibility.style.whiteSpaceCollapse !== "collapse")) {
      text.split("\n").forEach((line, i) => {
        if (i > 0 && this.atBoundary) this.records.push("\np");
        if (i > 0) this.writeBoundary("b");
        if (line) this.write("\np", line);
      });
    } else if (blank) this.writeBoundary("t ");
    else this.writeText(text, parent);
  }

  /** @param {string} text @param {OutlineEntry} parent */
  writeText(text, { labelFor }) {
    this.write(labelFor ? `\nl${labelFor}\t` : "\nt", getInlineSeparator(this.lastText, text, this.opened, this.closed) + text);
  }

  /** @param {string} kind @param {string} text */
  write(kind, text) {
    this.records.push(kind, text.includes("\n") ? text.replaceAll("\n", " ") : text);
    this.textCount++;
    this.atBoundary = false;
    this.lastText = text;
    while (this.opened.pop() ?? this.closed.pop()); // Setting their length would free their storage each time.
    this.search?.add(text);
  }

  /** @param {string} record */
  writeBoundary(record) {
    if (this.atBoundary) return;
    this.lastText = "";
    this.records.push(record === "b" ? "\nb" : "\nt ");
    this.atBoundary = record === "b";
    this.search?.add(" ");
  }

  /** Names a control whose visible text is not its name, or else gives it a hint. @param {OutlineEntry} entry */
  completeName({ visibility: { el }, role, initialTextCount, hasTextAlternative, nameRecordIndex }) {
    const hasValue = fieldRoles.has(role);
    if (!hasValue && initialTextCount < this.textCount && !(hasTextAlternative && role !== "clickable" && controlRoles.has(role))) return;
    const name = getFallbackName(el, !hasValue);
    this.records[nameRecordIndex] = escapeRecordField(truncateName(name, maxNameLength));
    if (!name && (hasValue || initialTextCount === this.textCount) && !/^(row|cell|gridcell|heading)$/.test(role)) {
      this.records.push(`\nh${escapeRecordField(getHint(el, role, hasValue))}`);
      this.rangeCache?.markUncacheable();
    }
    this.textCount++;
  }

  /** @param {OutlineEntry | null} entry */
  leave(entry) {
    if (entry === null) return;
    const { el } = entry.visibility;
    if (entry.mayGenerateText) this.writeGeneratedText(entry, "::after");
    if (entry.nameRecordIndex >= 0) this.completeName(entry);
    if (entry.role) {
      this.records.push("\n)");
      this.atBoundary = false;
    }
    this.search?.close(entry.control && /^(link|button|tab|option|menuitem)$/.test(entry.control.role) ? entry.control.visibility.el : el, entry.textStart);
    if (entry.boundary) this.writeBoundary(entry.boundary);
    else this.closed.push(entry.visibility);
    this.rangeCache?.leave(entry);
  }
}

/** Returns the box of el in viewport coordinates. For a frame, that is the box of its content. @param {Element} el @param {string} role */
function formatBox(el, role) {
  const { x, y, width, height } = dom.box(getEditor(el)?.view ?? el);
  if (role !== "frame") return [x, y, width, height].map(Math.round).join(" ");
  const { paddingLeft, paddingTop } = getComputedStyle(el);
  const [left, top] = [el.clientLeft + parseFloat(paddingLeft), el.clientTop + parseFloat(paddingTop)];
  return [x + left, y + top, width - 2 * left, height - 2 * top].map(Math.round).join(" ");
}

/** @param {string} text */
function escapeRecordField(text) {
  return text.replace(tabsAndNewlines, " ");
}

/** @param {Element} el */
function getLinkUrl(el) {
  return escapeRecordField(el instanceof HTMLAnchorElement || el instanceof HTMLAreaElement ? el.href : "");
}

/** Returns a heading's level, a list's start, a cell's spans or a progress value. @param {Element} el @param {string} tag @param {string} role */
function getStructureDetail(el, tag, role) {
  if (role === "heading") return dom.attribute(el, "aria-level") ?? (/^h\d$/.test(tag) ? tag[1] : "2");
  if (el instanceof HTMLTableCellElement) return el.colSpan > 1 || el.rowSpan > 1 ? `${el.colSpan} ${el.rowSpan}` : "";
  if (el instanceof HTMLOListElement) return role === "list" && getComputedStyle(el).listStyleType !== "none" ? String(el.start) : "";
  if (el instanceof HTMLProgressElement || el instanceof HTMLMeterElement) return `${el.value}/${el.max}`;
  return role === "progressbar" || role === "meter" ? (dom.attribute(el, "aria-valuenow") ?? "") : "";
}
