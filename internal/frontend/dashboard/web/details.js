// The blocked hosts, writes and recent actions beside the live view.

import { sendCommand } from "./api.js";
import { createBadge, createButton, createElement, createTime, getElement, renderList } from "./dom.js";
/** @import { Entry } from "./sessions.js" */
/** @import { BlockedHost, Call, Tab, Tone, Write } from "./types.d.ts" */

/** @type {Record<string, Tone>} */
const outcomeTones = { sent: "success", running: "accent", held: "warning", confirmation_required: "warning", person_has_control: "neutral", interrupted: "neutral" };
/** @type {Record<string, string>} */
const outcomeLabels = { confirmation_required: "needs approval", capability_denied: "denied", person_has_control: "you had control" };

/** @param {string} outcome a write's outcome, or a call's reason code */
function createOutcomeBadge(outcome) {
  return createBadge(outcomeLabels[outcome] ?? outcome.replaceAll("_", " "), outcomeTones[outcome] ?? "danger");
}

/** @param {string} heading @param {string} detail @param {...(Node | false)} trailing */
function createRow(heading, detail, ...trailing) {
  const firstLine = createElement("div", {}, createElement("strong", {}, heading), ...trailing);
  return createElement("li", {}, firstLine, createElement("p", { class: "muted", title: detail }, detail));
}

/** @param {Entry} entry @param {Tab | undefined} tab */
export function renderDetails({ process, browser, isClosed }, tab) {
  getElement("session-details").hidden = Boolean(process.ended || process.trouble);
  const hosts = (process.blocked_hosts ?? []).map((host) => ({ ...host, can_allow: host.can_allow && !isClosed, processName: process.name }));
  renderList(getElement("blocked-hosts"), hosts, createHostRow);
  const belongsToTab = (/** @type {{tab?: string}} */ item) => !tab || !item.tab || item.tab === tab.name;
  renderList(getElement("writes"), (browser?.writes ?? []).filter(belongsToTab).toReversed(), createWriteRow);
  renderList(getElement("calls"), (browser?.calls ?? []).filter(belongsToTab).toReversed(), createCallRow);
}

/** @param {Write} write */
function createWriteRow({ method, location, outcome }) {
  const badge = createOutcomeBadge(outcome);
  return createRow(method, location, outcome === "held" ? createElement("a", { href: "#approvals", title: "Answer its approval" }, badge) : badge);
}

/** @param {BlockedHost & {processName: string}} blocked */
function createHostRow({ host, reason, can_allow, is_allowed, processName }) {
  if (is_allowed) return createRow(host, "Until the session ends", createBadge("allowed", "success"));
  return createRow(host, reason, can_allow && createButton("Allow", () => sendCommand("allow-host", { process: processName, host }), { "aria-label": `Allow ${host}` }));
}

/** @param {Call} call */
function createCallRow({ action, subject, outcome, started }) {
  return createRow(action, subject ?? "", outcome !== "done" && createOutcomeBadge(outcome), createTime(started));
}
