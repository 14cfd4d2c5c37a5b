// Decides whether a field's value is the text that was entered, allowing for the formatting that masks apply.

import { describesDate, parseISODate } from "./dates.js";

const separatorPattern = /[\s\-‐-―./():,_+\p{Sc}%\p{Cf}]/gu;

/** Removes case and the separators that masks add or drop. @param {string} text */
export function stripFormatting(text) {
  return text.normalize().replace(separatorPattern, "").toLowerCase();
}

/** Returns the values that text can have as one number with optional units, for each decimal separator. @param {string} text */
function parseNumbers(text) {
  const [, prefix, digits] = /^(\D*?)([.,]?\d(?:[\d.,\s'’]*\d)?)\D*$/.exec(text) ?? [];
  if (digits === undefined) return [];
  const formats = [/^(\d*|\d{1,3}(?:(?:[,\s'’]\d\d)*[,\s'’]\d{3})+)(?:\.(\d+))?$/, /^(\d*|\d{1,3}(?:[.\s'’]\d{3})+)(?:,(\d+))?$/];
  return formats.flatMap((format) => {
    const [, integer, fraction = ""] = format.exec(digits) ?? [];
    // Strings keep the digits that a float would round.
    return integer === undefined ? [] : [`${/(?<!\p{L})[-−]/u.test(prefix) ? "-" : ""}${integer.replace(/\D/g, "").replace(/^0+/, "")}.${fraction.replace(/0+$/, "")}`];
  });
}

/** Whether actual is expected, or a reformatting of it that keeps its meaning. @param {string} expected @param {string} actual */
export function isEquivalentValue(expected, actual) {
  if (expected === actual) return true;
  const date = parseISODate(expected);
  if (date) return describesDate(actual, date);
  if (expected.trim() === "") return stripFormatting(actual.replace(/^\+\d{1,3}\b/, "")) === "";
  const [expectedText, actualText] = [expected, actual].map(stripFormatting);
  const actualNumbers = parseNumbers(actual);
  // A number that loses its sign or its decimal separator is another number.
  if (/^-?[\d.,]+$/.test(expected) && !actual.startsWith("+") && actualNumbers.length > 0) {
    const [expectedNumber] = parseNumbers(expected);
    if (expectedNumber !== undefined) return actualNumbers.includes(expectedNumber);
  }
  if (expectedText === actualText) return expectedText !== "";
  const countryCode = /^\+(\d{1,3})\b/.exec(actual)?.[1];
  if (countryCode && actualText === countryCode + expectedText) return true;
  const [expectedUnpadded, actualUnpadded] = [expected, actual].map((text) => text.replace(/\b0+(?=\d)/g, ""));
  return /\d[-./:]\d/.test(expected) && expectedUnpadded === actualUnpadded;
}
