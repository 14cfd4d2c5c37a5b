// The table of grants.

import { sendCommand } from "./api.js";
import { createBadge, createButton, createElement, createTime, getElement, renderList } from "./dom.js";
/** @import { Grant, State } from "./types.d.ts" */

/** @param {State} state */
export function renderGrants(state) {
  renderList(getElement("grant-rows"), (state.grants ?? []).map((grant) => ({ ...grant, isStopped: state.is_stopped })), createGrantRow);
}

/** @param {Grant & {isStopped: boolean}} grant */
function createGrantRow({ id, subject, origin, endpoint, scope, session, action, created, suspended, isStopped }) {
  const expiry = { once: "After one use", conversation: "With its conversation", session: `When ${session} ends`, forever: "Never" }[scope];
  const buttons = createElement("div", { class: "buttons" },
    suspended && !isStopped && createButton("Restore", () => sendCommand("restore-grant", { id })),
    scope === "forever" && createButton("Limit to session", () => sendCommand("downgrade-grant", { id, scope: "session" })),
    scope !== "once" && createButton("Limit to one use", () => sendCommand("downgrade-grant", { id, scope: "once" })),
    createButton("Revoke", () => sendCommand("revoke-grant", { id }), { class: "reject" }));
  return createElement("tr", {},
    createElement("td", { "data-label": "For" }, createElement("strong", {}, subject), endpoint && createElement("code", {}, endpoint)),
    createElement("td", { "data-label": "Origin", class: "location" }, origin || "Any"),
    createElement("td", { "data-label": "Scope" }, createBadge(scope, scope === "forever" ? "warning" : "neutral"), suspended && createBadge("suspended", "danger")),
    createElement("td", { "data-label": "Expires" }, expiry),
    createElement("td", { "data-label": "Source" }, action ? `${action} in ${session}, ` : `${session}, `, createTime(created)),
    createElement("td", {}, buttons));
}
