// Content and helpers that the widget pages share.

export const countries = [
  "Albania", "Argentina", "Australia", "Austria", "Belgium", "Bolivia", "Brazil", "Bulgaria", "Canada", "Chile", "Colombia", "Croatia", "Denmark",
  "Ecuador", "Egypt", "Equatorial Guinea", "Estonia", "Fiji", "Finland", "France", "Germany", "Ghana", "Greece", "Guinea-Bissau", "Guinea", "Hungary",
  "Iceland", "India", "Ireland", "Italy", "Japan", "Kenya", "Latvia", "Mexico", "Nepal", "Nigeria", "Niger", "Norway", "Papua New Guinea", "Peru",
  "Poland", "Portugal", "Spain", "Sweden", "Thailand", "Uruguay", "Vietnam", "Zambia",
];
export const countryOptions = countries.map((label, index) => ({ label, value: `c${index}` }));
export const colors = ["Dark red", "Red", "Green", "Blue"];
export const colorOptions = colors.map((label) => ({ label, value: label }));
export const initialCode = "def old():\n    return 1\n";

/** Each page registers a function for each widget that returns the library's own state. Tests call getState(name). */
export const stateGetters = {};
globalThis.getState = (name) => String(stateGetters[name]());

export function appendHTML(html) {
  const main = document.querySelector("main");
  main.insertAdjacentHTML("beforeend", html);
  return main.lastElementChild;
}

export const appendEditorHost = () => appendHTML(`<div style="width:700px;height:240px;border:1px solid"></div>`);
