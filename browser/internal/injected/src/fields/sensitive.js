// Detects the fields that contain a password, a payment card or a one-time code.

import { dom } from "../dom/accessors.js";
import { memoizePerCall } from "../dom/memoize.js";
import { listTrees } from "../dom/shadow.js";
import { getFlatTreeAncestors } from "../dom/traversal.js";
import { shared } from "../shared.js";
import { getLabels } from "../snapshot/names.js";
import { getEditor } from "./editors.js";
import { fieldSelector, getFieldValue, isField, isFilled, structuralAttributes } from "./fields.js";
import { hasSensitiveTerm } from "./keywords.js";

const sensitiveAutocompletePattern = /\b(cc-(number|csc|exp)|one-time-code|(current|new)-password)/i;
/** A longer label is a sentence, which may mention a password without asking for one. */
const maxLabelLength = 36;
/** The maximum length of one segment of a value that is split over several inputs. */
const maxSegmentLength = 6;
/** A shorter value occurs in unrelated text by chance, so only an exact match counts as a copy. */
const minSubstringLength = 6;
/** The name and id of each password field. Some pages reveal a password by replacing its field. @type {Set<string>} */
const passwordFieldKeys = new Set();

/** The fields that are sensitive by themselves or as segments, and their values. */
const getSensitiveIndex = memoizePerCall(() => {
  const fields = listTrees().roots.flatMap((root) => [...dom.all(root, fieldSelector)]).filter(isField);
  const sensitiveFields = new Set(fields.filter(isIntrinsicallySensitive));
  const values = [];
  for (const segments of groupSegments(fields)) {
    const parts = segments.map(getFieldValue);
    if (!segments.some((segment) => sensitiveFields.has(segment)) && !isSensitiveGroup(segments, parts)) continue;
    for (const segment of segments) sensitiveFields.add(segment);
    values.push(parts.join(""));
  }
  for (const field of sensitiveFields) {
    // Masking a single character of a code would mask that character everywhere.
    if (isFilled(field) && getFieldValue(field).length > 1) values.push(getFieldValue(field));
  }
  return { sensitiveFields, values: [...new Set(values)].filter(Boolean) };
});

/** The forms in which a page may have copied the sensitive values. */
const getCopyPatterns = memoizePerCall(() => {
  const encodings = getSensitiveIndex().values.flatMap((text) => {
    const value = text.toWellFormed();
    const base64 = btoa(Array.from(new TextEncoder().encode(value), (byte) => String.fromCharCode(byte)).join("")).replace(/=+$/, "");
    return [value, stripDigitSeparators(value), encodeURIComponent(value), JSON.stringify(value).slice(1, -1), base64];
  });
  // One or two characters, such as an expiry month, equal unrelated values too often.
  return [...new Set(encodings)].filter((encoding) => encoding.length > 2);
});

/** Returns the values of the document's sensitive fields. A split value is also returned joined. */
export function readSensitiveValues() {
  return getSensitiveIndex().values.map((value) => value.toWellFormed());
}

/** Whether el is a sensitive field, a segment of one, or a field with a copy of a sensitive value. @param {Element} el */
export function isSensitive(el) {
  if (!isField(el)) return false;
  if (isIntrinsicallySensitive(getEditor(el)?.input ?? el)) return true;
  return (isShortInput(el) && getSensitiveIndex().sensitiveFields.has(el)) || containsSensitiveValue(getFieldValue(el));
}

/** Whether an attribute of any element is a copy of a sensitive value. @param {string} name @param {string} value */
export function isSensitiveAttribute(name, value) {
  return !structuralAttributes.has(name) && containsSensitiveValue(value);
}

/** Whether text is, or contains, the value of a sensitive field. @param {string} text */
function containsSensitiveValue(text) {
  const patterns = text === "" ? [] : getCopyPatterns();
  if (patterns.length === 0) return false;
  const variants = [text, stripDigitSeparators(text)];
  return patterns.some((pattern) => variants.some((variant) => (pattern.length < minSubstringLength ? variant === pattern : variant.includes(pattern))));
}

/** @param {string} text */
function stripDigitSeparators(text) {
  return text.replace(/(?<=\d)[ -](?=\d)/g, "");
}

/** Whether the type, attributes, labels, style or value of field make it sensitive. @param {Element} field */
function isIntrinsicallySensitive(field) {
  return isDeclaredSensitive(field) || isCardNumber(getFieldValue(field));
}

/** Whether the markup of a field, whatever its value, makes it sensitive. @param {Element} field */
export function isDeclaredSensitive(field) {
  const [name, id, autocomplete] = ["name", "id", "autocomplete"].map((attribute) => dom.attribute(field, attribute) ?? "");
  if (shared.passwordFields.has(field)) {
    if (name || id) passwordFieldKeys.add(`${name}#${id}`);
    return true;
  }
  // Component libraries set autocomplete=new-password on these controls to disable autofill.
  const disablesAutofill = autocomplete === "new-password" && dom.matches(field, "select,[role=combobox],[role=searchbox],[type=search i],[aria-autocomplete=list],[list]");
  if (passwordFieldKeys.has(`${name}#${id}`) || (sensitiveAutocompletePattern.test(autocomplete) && !disablesAutofill)) return true;
  if (hasSensitiveTerm(`${name}, ${id}`) || hasSensitiveLabel(field, getLabels(field))) return true;
  return /disc|circle|square/.test(getComputedStyle(field).getPropertyValue("-webkit-text-security"));
}

/** @param {Element} el @param {Element[]} labels */
function hasSensitiveLabel(el, labels) {
  const ariaLabels = dom.attribute(el, "aria-labelledby")?.split(/\s+/, 20).map((id) => dom.byId(dom.root(el), id)) ?? [];
  const texts = [dom.attribute(el, "aria-label"), dom.attribute(el, "placeholder"), ...[...labels, ...ariaLabels].map((label) => label && dom.text(label))];
  return texts.some((text) => text && text.trim().length <= maxLabelLength && hasSensitiveTerm(text));
}

/** Returns the sequences of short inputs that share a close ancestor and have no label text between them. @param {Element[]} fields */
function groupSegments(fields) {
  /** @type {Element[][]} */
  const groups = [];
  for (const field of fields.filter(isShortInput)) {
    const previous = groups.at(-1)?.at(-1);
    if (previous && areAdjacent(previous, field)) groups.at(-1)?.push(field);
    else groups.push([field]);
  }
  return groups.filter((group) => group.length > 1);
}

/** Whether el can be one segment of a split value. @param {Element} el */
function isShortInput(el) {
  if (!(el instanceof HTMLInputElement) || !/^(text|tel|number|password)$/.test(el.type)) return false;
  return el.maxLength > 0 ? el.maxLength <= maxSegmentLength : el.value !== "" && el.value.length <= maxSegmentLength;
}

/** Whether two inputs have the same type and hint, and only wrappers and punctuation separate them. @param {Element} first @param {Element} second */
function areAdjacent(first, second) {
  const [firstHint, secondHint] = [first, second].map((el) => (dom.attribute(el, "aria-label") ?? dom.attribute(el, "placeholder") ?? "").replace(/\P{L}/gu, ""));
  const isSameKind = dom.attribute(first, "type") === dom.attribute(second, "type") && (secondHint === "" || firstHint === secondHint);
  if (!isSameKind && [first, second].some((el) => dom.attribute(el, "maxlength") !== "1")) return false;
  if (!getFlatTreeAncestors(first).slice(-3).some((ancestor) => getFlatTreeAncestors(second).slice(-3).includes(ancestor))) return false;
  const range = new Range();
  range.setStartAfter(first);
  range.setEndBefore(second);
  return !/\p{L}/u.test(range.toString());
}

/** Whether segments form a card number or a code, or have a sensitive group label. @param {Element[]} segments @param {string[]} parts their values */
function isSensitiveGroup(segments, parts) {
  const isCode = segments.length >= 4 && segments.length <= 8 && segments.every((segment) => dom.attribute(segment, "maxlength") === "1");
  if (isCode || parts.some((_, start) => isCardNumber(parts.slice(start, start + 4).join(""))) || isCardNumber(parts.join(""))) return true;
  return getFlatTreeAncestors(segments[0]).slice(-3).some((ancestor) => {
    // A container of other fields as well does not label the group.
    if (Element.prototype.querySelectorAll.call(ancestor, "input:not([type=hidden i])").length > segments.length) return false;
    return hasSensitiveLabel(ancestor, [ancestor, ...[...Element.prototype.querySelectorAll.call(ancestor, "legend,label")].slice(0, 3)]);
  });
}

/** Whether value has the length and the Luhn checksum of a card number. @param {string} value */
function isCardNumber(value) {
  if (!/^[2-6](?:[ -]?\d){14,18}$/.test(value)) return false;
  const digits = [...value.replace(/\D/g, "")].toReversed().map(Number);
  return digits.reduce((sum, digit, i) => sum + (i % 2 ? ((digit * 2) % 10) + Number(digit > 4) : digit), 0) % 10 === 0;
}
