// The audit log and its filters.

import { formatError, readStream } from "./api.js";
import { createBadge, createElement, createTime, getElement, getTypedElement, renderList } from "./dom.js";
/** @import { AuditRow, State, Tone } from "./types.d.ts" */

const pageSize = 200;
/** The server's limit. */
const maxRowCount = 5000;
/** @type {Record<string, Tone>} */
const kindTones = { denial: "danger", block: "danger", drop: "danger", question: "warning", unanswered: "warning", answer: "accent", policy: "accent", revocation: "accent" };

const filters = getTypedElement("audit-filters", HTMLFormElement);
let rowLimit = pageSize;
let loadedHead = -1;
let controller = new AbortController();

/** @param {State} state */
export function renderAudit(state) {
  renderList(getElement("session-names"), (state.processes ?? []).map(({ name }) => name), (name) => createElement("option", { value: name }));
  if (state.audit_head === loadedHead) return;
  loadedHead = state.audit_head;
  void loadRows();
}

async function loadRows() {
  controller.abort();
  const { signal } = (controller = new AbortController());
  const values = new FormData(filters);
  const [session, kind, action, origin, since] = ["session", "kind", "action", "origin", "since"].map((name) => String(values.get(name)).trim());
  const errorBanner = getElement("audit-error");
  try {
    /** @type {AuditRow[][]} */
    const [rows] = await Array.fromAsync(readStream("audit", { session, kind: kind.split(" ").filter(Boolean), action, origin, since, last: rowLimit }, signal));
    renderList(getElement("audit-rows"), rows, createAuditRow);
    getElement("audit-more").hidden = rows.length < rowLimit || rowLimit >= maxRowCount;
    errorBanner.hidden = true;
  } catch (error) {
    if (signal.aborted) return;
    errorBanner.textContent = formatError(error);
    errorBanner.hidden = false;
  }
}

/** @param {AuditRow} row */
function createAuditRow({ time, session, kind, columns }) {
  return createElement("tr", {},
    createElement("td", {}, createTime(time)),
    createElement("td", { "data-label": "Session" }, session),
    createElement("td", { "data-label": "Kind" }, createBadge(kind, kindTones[kind])),
    createElement("td", { "data-label": "Subject" }, columns.subject),
    createElement("td", { "data-label": "Where", class: "location" }, columns.location),
    createElement("td", { "data-label": "Outcome", class: "muted" }, columns.outcome));
}

/** @param {number} limit */
function reloadRows(limit) {
  rowLimit = limit;
  void loadRows();
}

// An action's name is valid only once it is complete.
filters.addEventListener("input", (event) => event.target === filters.elements.namedItem("action") || reloadRows(pageSize));
filters.addEventListener("change", () => reloadRows(pageSize));
getElement("audit-more").addEventListener("click", () => reloadRows(rowLimit + pageSize));
