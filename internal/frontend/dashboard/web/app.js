// The entry point: the state stream, navigation between views, and the panic button.

import { readStream, sendCommand, sleep, storeToken, UnauthorizedError } from "./api.js";
import { renderApprovals } from "./approvals.js";
import { renderAudit } from "./audit.js";
import { createBanner, createButton, createElement, getElement, renderList } from "./dom.js";
import { renderGrants } from "./grants.js";
import { formatEntryName, handBack, isSelected, isWaitingForPerson, listEntries, renderSessions, selectEntry } from "./sessions.js";
/** @import { State, Tone } from "./types.d.ts" */

const reconnectDelay = 1000;
const viewNames = ["sessions", "approvals", "grants", "audit"];

/** @type {State} */
let state = { is_stopped: false, audit_head: 0 };
/** @type {"connecting" | "connected" | "disconnected" | "unauthorized"} */
let connection = "connecting";

function renderPage() {
  const view = viewNames.find((name) => location.hash === `#${name}`) ?? "sessions";
  const hasState = connection === "connected" || connection === "disconnected";
  document.body.dataset.connection = connection;
  getElement("locked").hidden = connection !== "unauthorized";
  for (const name of viewNames) {
    Object.assign(getElement(`${name}-view`), { hidden: name !== view || !hasState, inert: connection !== "connected" });
    document.querySelector(`nav a[href="#${name}"]`)?.setAttribute("aria-current", name === view ? "page" : "false");
  }
  getElement("panic").hidden = state.is_stopped || connection !== "connected";
  renderSessions(state, view === "sessions" && connection === "connected" && !document.hidden);
  renderApprovals(state);
  renderGrants(state);
  if (view === "audit" && connection === "connected") renderAudit(state);

  const approvalCount = (state.processes ?? []).flatMap((process) => process.pending ?? []).length;
  const handoffCount = listEntries(state).filter(isWaitingForPerson).length;
  Object.assign(getElement("approval-count"), { textContent: approvalCount, hidden: approvalCount === 0 });
  Object.assign(getElement("handoff-count"), { textContent: handoffCount, hidden: handoffCount === 0 });
  const status = connection === "disconnected" ? "Disconnected" : state.is_stopped ? "Stopped" : approvalCount + handoffCount;
  document.title = status ? `(${status}) glass` : "glass";
  renderBanners(view, approvalCount);
}

/** @param {string} view @param {number} approvalCount */
function renderBanners(view, approvalCount) {
  /** @type {{tone: Tone, heading: string, text: string, createControl?: () => Node}[]} */
  const banners = [];
  if (connection === "disconnected") {
    banners.push({ tone: "danger", heading: "Disconnected.", text: "This is the last known state, and sessions keep running. If glass dashboard has exited, run it again and open the new URL." });
  } else if (connection === "connected") {
    if (state.error) banners.push({ tone: "danger", heading: "Some data is missing.", text: state.error });
    if (state.is_stopped) {
      const text = "Every action and connection is denied. Grants stay suspended until you restore them.";
      banners.push({ tone: "danger", heading: "Everything is stopped.", text, createControl: () => createButton("Resume", () => sendCommand("resume")) });
    }
    // A banner would move the page under the pointer of a person who has control.
    const entries = listEntries(state);
    const isControlling = view === "sessions" && entries.some((entry) => isSelected(entry) && entry.browser?.person_has_control);
    for (const entry of isControlling ? [] : entries.filter((each) => isWaitingForPerson(each) && !(view === "sessions" && isSelected(each)))) {
      const showSession = () => {
        location.hash = "sessions";
        selectEntry(entry);
      };
      banners.push({ tone: "warning", heading: `${formatEntryName(entry)} asks:`, text: entry.browser?.handoff?.reason ?? "", createControl: () => createButton("Show session", showSession) });
    }
    if (approvalCount > 0 && view === "sessions" && !isControlling) {
      const heading = approvalCount === 1 ? "1 request needs approval." : `${approvalCount} requests need approval.`;
      banners.push({ tone: "warning", heading, text: "", createControl: () => createElement("a", { href: "#approvals", class: "button" }, "Review") });
    }
  }
  renderList(getElement("banners"), banners, ({ tone, heading, text, createControl }) => createBanner(tone, heading, text, createControl?.()));
}

async function followState() {
  while (connection !== "unauthorized") {
    try {
      for await (state of /** @type {AsyncGenerator<State>} */ (readStream("state", {}))) {
        connection = "connected";
        renderPage();
      }
      connection = "disconnected";
    } catch (error) {
      connection = error instanceof UnauthorizedError ? "unauthorized" : "disconnected";
    }
    renderPage();
    await sleep(reconnectDelay);
  }
}

/** @param {KeyboardEvent} event */
function handleShortcut(event) {
  if (!event.altKey || !event.shiftKey || event.ctrlKey || event.metaKey || (event.code !== "KeyP" && event.code !== "KeyH")) return;
  event.preventDefault();
  if (!event.repeat) void (event.code === "KeyP" ? sendCommand("panic") : handBack());
}

storeToken();
getElement("panic").addEventListener("click", () => sendCommand("panic"));
addEventListener("keydown", handleShortcut, { capture: true });
addEventListener("hashchange", () => (storeToken() ? location.reload() : renderPage()));
addEventListener("render", renderPage);
document.addEventListener("visibilitychange", renderPage);
await followState();
