import Sortable from "sortablejs";
import { appendHTML, stateGetters } from "../data.js";

// The first two lists use HTML drag and drop, and the third uses pointer events.
const lists = {
  Backlog: [["Alpha", "Beta", "Gamma", "Delta"], { group: "board", animation: 150 }],
  Done: [["Omega"], { group: "board" }],
  Queue: [["One", "Two", "Three", "Four"], { forceFallback: true }],
};
for (const [name, [labels, options]] of Object.entries(lists)) {
  const items = labels.map((label) => `<li data-id=${label} style="padding:8px;border:1px solid;cursor:grab">${label}`).join("");
  const sortable = Sortable.create(appendHTML(`<ul aria-label=${name} style="width:300px;padding:10px">${items}</ul>`), options);
  stateGetters[name] = () => sortable.toArray();
}
