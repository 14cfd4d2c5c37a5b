import flatpickr from "flatpickr";
import "flatpickr/dist/flatpickr.css";
import { appendHTML, stateGetters } from "../data.js";

// By default the input is read-only, and only the calendar sets it.
for (const [name, options] of Object.entries({ Due: { defaultDate: "2026-11-05", maxDate: "2027-12-31" }, Start: { allowInput: true } })) {
  const picker = flatpickr(appendHTML(`<p><label>${name} <input></label></p>`).querySelector("input"), options);
  stateGetters[name] = () => picker.selectedDates.map((date) => flatpickr.formatDate(date, "Y-m-d"));
}
