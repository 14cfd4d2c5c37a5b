import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";
import { appendHTML, stateGetters } from "../data.js";

ModuleRegistry.registerModules([AllCommunityModule]);
const grid = createGrid(appendHTML(`<div style="width:700px;height:400px"></div>`), {
  columnDefs: [{ field: "item" }, { field: "note", editable: true }],
  rowData: Array.from({ length: 1000 }, (_, index) => ({ item: `Item ${index}`, note: `Note ${index}` })),
  rowSelection: { mode: "multiRow" },
});
Object.assign(stateGetters, {
  selected: () => grid.getSelectedRows().map(({ item }) => item),
  sort: () => grid.getColumnState().filter(({ sort }) => sort).map(({ colId, sort }) => `${colId} ${sort}`),
  lastNote: () => grid.getRowNode("999").data.note,
});
