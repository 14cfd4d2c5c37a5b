import "../jquery-global.js";
import "jquery-ui/dist/jquery-ui.js";
import "jquery-ui/dist/themes/base/jquery-ui.css";
import { appendHTML, countries, stateGetters } from "../data.js";

const $ = globalThis.jQuery;
appendHTML(`<div style="width:400px">
  <p><label for=country>Country</label> <select id=country>${countries.map((label) => `<option>${label}`).join("")}</select>
  <p><label>Destination <input id=destination></label>
  <p><label>Due <input id=due></label>
  <p><label for=quantity>Quantity</label> <input id=quantity value=3>
  <div id=accordion><h3>Payment</h3><div>By card</div><h3>Shipping</h3><div>Two days</div></div>
  <div id=tabs><ul><li><a href=#profile>Profile</a><li><a href=#billing>Billing</a></ul><div id=profile>Name</div><div id=billing>Invoices</div></div>
  <ul id=tasks>${["Alpha", "Beta", "Gamma"].map((label) => `<li style="padding:6px;cursor:move">${label}`).join("")}</ul>
</div>`);
let destination = "";
$("#country").selectmenu().selectmenu("menuWidget").css("max-height", 200);
$("#destination").autocomplete({ source: countries, select: (_, { item }) => void (destination = item.value) });
$("#due").datepicker();
$("#quantity").spinner({ min: 1, max: 10 });
$("#accordion").accordion({ collapsible: true });
$("#tabs").tabs();
$("#tasks").sortable();
Object.assign(stateGetters, {
  Country: () => $("#country").val(),
  Destination: () => destination,
  Due: () => $.datepicker.formatDate("yy-mm-dd", $("#due").datepicker("getDate")),
  Quantity: () => $("#quantity").spinner("value"),
  Shipping: () => $("#accordion").accordion("option", "active"),
  tab: () => $("#tabs").tabs("option", "active"),
  order: () => $("#tasks li").toArray().map((item) => item.textContent),
});
