// Recognizes dates in the text of a page.

/** Returns the number of the month that text names in English or in the page's language, or 0. @param {string} text */
export function findMonthName(text) {
  const words = new Set(text.toLowerCase().match(/\p{L}+|\d+[月월]/gu));
  for (const locale of [getPageLocale(), "en"]) {
    for (const month of /** @type {const} */ (["long", "short"])) {
      const format = new Intl.DateTimeFormat(locale, { month });
      for (let index = 0; index < 12; index++) if (words.has(format.format(new Date(2000, index)).toLowerCase().replace(".", ""))) return index + 1;
    }
  }
  return 0;
}

function getPageLocale() {
  try {
    return Intl.getCanonicalLocales(document.documentElement.lang)[0];
  } catch {
    return undefined; // The attribute is empty or malformed.
  }
}

/** Returns the year, month and day of a YYYY-MM-DD date, or undefined for other text. @param {string} text */
export function parseISODate(text) {
  return /^(\d{4})-(\d\d)-(\d\d)$/.exec(text)?.slice(1).map(Number);
}

/** Whether text is date in any order of its parts. @param {string} text @param {number[]} date the year, month and day */
export function describesDate(text, [year, month, day]) {
  const numbers = (text.match(/\d+/g) ?? []).map(Number);
  if (numbers.length === 2) numbers.push(findMonthName(text));
  return [year, year % 100].some((shownYear) => String(numbers.toSorted()) === String([shownYear, month, day].toSorted()));
}
