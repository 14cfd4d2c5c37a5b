import IMask from "imask";
import { appendHTML, stateGetters } from "../data.js";

const masks = {
  Phone: { mask: "+{1} (000) 000-0000" },
  Serial: { mask: "aa-0000", lazy: false, prepareChar: (character) => character.toUpperCase() },
  Amount: { mask: Number, scale: 2, radix: ".", thousandsSeparator: ",", padFractionalZeros: true },
};
for (const [name, options] of Object.entries(masks)) {
  const mask = IMask(appendHTML(`<p><label>${name} <input></label></p>`).querySelector("input"), options);
  stateGetters[name] = () => mask.unmaskedValue;
}
