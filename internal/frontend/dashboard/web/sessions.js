// The list of sessions, and the live view of the selected one.

import { sendCommand } from "./api.js";
import { renderDetails } from "./details.js";
import { createBadge, createBanner, createButton, createElement, getElement, getTypedElement, renderList } from "./dom.js";
import { InputForwarder } from "./input.js";
import { LiveScreen } from "./screen.js";
/** @import { Address, Browser, Process, State, Tab, Tone } from "./types.d.ts" */

/** One row of the list: a browser, or a process that has none. @typedef {{key: string, process: Process, browser?: Browser, isClosed?: boolean}} Entry */

const liveScreen = new LiveScreen(getTypedElement("screen", HTMLCanvasElement));
const forwarder = new InputForwarder(liveScreen, getTypedElement("keyboard", HTMLTextAreaElement));
/** @type {Entry | undefined} */
let selected;
/** A session has no tabs while it closes. @type {Entry | undefined} */
let lastEntryWithPage;
/** The tab that the person chose. With "", the view follows the caller's current tab. */
let selectedTabName = "";

function requestRender() {
  dispatchEvent(new Event("render"));
}

/** @param {State} state @returns {Entry[]} */
export function listEntries(state) {
  return (state.processes ?? []).flatMap((process) => (process.browsers ?? [undefined]).map((browser) => ({ key: `${process.name}/${browser?.id ?? ""}`, process, browser })));
}

/** @param {Entry} entry */
export function selectEntry(entry) {
  selected = entry;
  selectedTabName = "";
  requestRender();
}

/** @param {Entry} entry */
export function formatEntryName({ process, browser }) {
  return browser && (process.browsers?.length ?? 0) > 1 ? `${process.name} / ${browser.id}` : process.name;
}

/** Whether the entry waits for a person to take over. @param {Entry} entry */
export function isWaitingForPerson({ browser }) {
  return Boolean(browser?.handoff && !browser.person_has_control);
}

/** @param {Entry} entry */
export function isSelected(entry) {
  return entry.key === selected?.key;
}

/** Returns control of the selected session, after the input that is still queued. */
export async function handBack() {
  if (!selected?.browser?.person_has_control) return;
  const address = { process: selected.process.name, browser: selected.browser.id };
  await forwarder.flush();
  await sendCommand("hand-back", address);
}

/** @param {Entry} entry @param {boolean} isStopped @returns {{text: string, tone: Tone}} */
function describeStatus({ process, browser, isClosed }, isStopped) {
  if (isClosed || process.ended) return { text: "Ended", tone: "neutral" };
  if (process.trouble) return { text: "Not responding", tone: "danger" };
  if (isStopped) return { text: "Stopped", tone: "danger" };
  if (browser?.person_has_control) return { text: "You have control", tone: "accent" };
  if (browser?.handoff) return { text: "Waiting for you", tone: "warning" };
  if (process.pending) return { text: "Needs approval", tone: "warning" };
  return { text: browser?.calls?.at(-1)?.outcome === "running" ? "Working" : "Idle", tone: "success" };
}

/** Updates the selection from entries. A selected session that has closed stays, so that its last frame does. @param {Entry[]} entries */
function updateSelection(entries) {
  const previous = selected;
  if (previous?.browser?.tabs) lastEntryWithPage = previous;
  const isSuccessor = (/** @type {Entry} */ { process, browser }) => process.name === previous?.process.name && (browser || process.ended || process.trouble);
  selected = entries.find(isSelected) ?? entries.find(isSuccessor);
  if (!selected && lastEntryWithPage && lastEntryWithPage.key === previous?.key) entries.push((selected = { ...lastEntryWithPage, isClosed: true }));
  selected ??= entries.find((entry) => entry.browser?.person_has_control || isWaitingForPerson(entry)) ?? entries.find((entry) => entry.browser) ?? entries[0];
  if (selected?.key !== previous?.key) selectedTabName = "";
  else if (selected?.browser?.person_has_control) {
    // A popup that the person opens, such as a sign-in window, comes to the front.
    const popup = selected.browser.tabs?.find((tab) => !previous?.browser?.tabs?.some(({ name }) => name === tab.name));
    selectedTabName = popup?.name ?? selectedTabName;
  }
}

/** @param {State} state @param {boolean} isVisible whether the person can see the live view */
export function renderSessions(state, isVisible) {
  const entries = listEntries(state);
  updateSelection(entries);
  getElement("no-sessions").hidden = Boolean(selected);
  getElement("session-layout").hidden = !selected;
  renderEntryList(entries, state.is_stopped);
  const tabs = selected?.browser?.tabs ?? [];
  const tab = tabs.find(({ name }) => name === selectedTabName) ?? tabs.find((each) => each.is_current) ?? tabs.at(0);
  const address = selected?.browser && tab && !selected.isClosed ? { process: selected.process.name, browser: selected.browser.id, tab: tab.name } : null;
  const hasControl = Boolean(address && selected?.browser?.person_has_control);
  if (selected) {
    renderHeader(selected, address, state.is_stopped);
    renderBanners(selected);
    renderBrowser(selected, tab, hasControl);
    renderDetails(selected, tab);
  }
  liveScreen.showTab(isVisible ? address : null);
  forwarder.setTarget(isVisible && hasControl ? address : null);
}

/** @param {Entry[]} entries @param {boolean} isStopped */
function renderEntryList(entries, isStopped) {
  const items = entries.map((entry) => ({
    key: entry.key,
    name: formatEntryName(entry),
    title: entry.browser?.tabs?.find((tab) => tab.is_current)?.title || "No page",
    status: describeStatus(entry, isStopped),
    isCurrent: isSelected(entry),
  }));
  renderList(getElement("session-list"), items, ({ key, name, title, status, isCurrent }) => {
    const button = createButton("", () => selectEntry(entries.find((entry) => entry.key === key) ?? entries[0]), { "aria-current": String(isCurrent) });
    button.append(createElement("strong", {}, name), createElement("span", { class: "muted" }, title), createElement("span", { class: `status ${status.tone}` }, status.text));
    return button;
  });
}

/** @param {Entry} entry @param {Address | null} address @param {boolean} isStopped */
function renderHeader(entry, address, isStopped) {
  const { process, browser } = entry;
  const heading = { name: formatEntryName(entry), labels: [process.mcp ? "server" : "", process.preset ?? ""].filter(Boolean) };
  renderList(getElement("session-heading"), [heading], ({ name, labels }) => createElement("div", {}, createElement("h1", {}, name), ...labels.map((label) => createBadge(label))));
  const hasControl = Boolean(browser?.person_has_control && !entry.isClosed);
  const target = { process: process.name, browser: browser?.id };
  const controls = hasControl || (address && browser?.can_take_over && !isStopped) ? [{ target, hasControl, isRequested: Boolean(browser?.handoff) }] : [];
  renderList(getElement("session-controls"), controls, ({ isRequested }) => {
    if (!hasControl) return createButton("Take over", () => sendCommand("take-over", target), { id: "control-button", class: isRequested ? "primary" : "" });
    const button = createButton("Hand back ", handBack, { id: "control-button", class: "primary", "aria-keyshortcuts": "Alt+Shift+H" });
    button.append(createElement("kbd", { "aria-hidden": "true" }, "Alt+Shift+H"));
    return button;
  });
}

/** @param {Entry} entry */
function renderBanners({ process, browser, isClosed }) {
  /** @type {{tone: Tone, heading: string, text: string, declineTarget?: Address}[]} */
  const banners = [];
  if (isClosed) banners.push({ tone: "neutral", heading: "This session has ended.", text: "Its last page is shown." });
  else if (browser) {
    const declineTarget = { process: process.name, browser: browser.id };
    if (browser.handoff) banners.push({ tone: "warning", heading: "The agent asks:", text: browser.handoff.reason, declineTarget });
    if (browser.person_has_control && browser.accepts_text) {
      banners.push({ tone: "accent", heading: "You have control.", text: "The agent cannot read what you type. Check the address first." });
    } else if (browser.person_has_control) {
      banners.push({ tone: "danger", heading: "Typing is disabled.", text: "The agent has run its own script in this session, which could record your keys. The mouse works." });
    }
  }
  renderList(getElement("session-banners"), banners, ({ tone, heading, text, declineTarget }) =>
    createBanner(tone, heading, text, declineTarget && createButton("Decline", () => sendCommand("hand-back", { ...declineTarget, declined: true }))));
}

/** @param {Entry} entry @param {Tab | undefined} tab @param {boolean} hasControl */
function renderBrowser({ key, process, browser, isClosed }, tab, hasControl) {
  const frame = getElement("browser");
  frame.hidden = !tab;
  frame.dataset.mode = isClosed ? "ended" : hasControl ? "control" : "watch";
  getElement("no-page").hidden = Boolean(tab);
  renderList(getElement("no-page"), describeMissingPage(process).map((text, index) => ({ text, index })), ({ text, index }) => createElement(index === 0 ? "h2" : "p", {}, text));

  const tabs = (browser?.tabs ?? []).map(({ name, title, url, is_current }) => ({ name, label: title || url || "New tab", is_current, isShown: name === tab?.name }));
  renderList(getElement("tab-list"), tabs, ({ name, label, is_current, isShown }) => createButton(label, () => {
    selectedTabName = is_current ? "" : name;
    requestRender();
  }, { "aria-pressed": String(isShown), title: is_current ? `${name}, the agent's current tab` : name }));

  getElement("history-buttons").hidden = !hasControl;
  renderList(getElement("address"), tab ? [{ url: tab.url, origin: tab.origin }] : [], ({ url, origin }) =>
    createElement("span", {}, createElement("strong", {}, origin), createElement("span", { class: "path" }, url.startsWith(origin) ? url.slice(origin.length) : ` ${url}`)));
  renderList(getElement("dialog-bar"), tab?.dialog ? [{ ...tab.dialog, key, hasControl }] : [], createDialogBar);
}

/** Returns the heading and the text that replace the live view. @param {Process} process */
function describeMissingPage({ name, ended, trouble, mcp }) {
  if (ended) return ["This session has ended", `Cause: ${ended}.`, `To remove it from this list, run: glass --session ${name} close`];
  if (trouble) return ["This session does not respond", trouble];
  return ["No page is open", mcp ? "The live view starts when the agent opens a page." : "The live view starts with the next navigation."];
}

/** @param {{type: string, message: string, hasControl: boolean}} dialog */
function createDialogBar({ type, message, hasControl }) {
  if (!hasControl) return createBanner("neutral", "The page asks:", message);
  const field = type === "prompt" && createElement("input", { "aria-label": "Answer", autocomplete: "off" });
  return createBanner("neutral", "The page asks:", message, field,
    createButton("Cancel", () => forwarder.send({ type: "dismiss_dialog" })),
    createButton("OK", () => forwarder.send({ type: "accept_dialog", text: field ? field.value : "" }), { class: "primary" }));
}

getElement("history-buttons").append(createButton("Back", () => forwarder.send({ type: "back" })), createButton("Reload", () => forwarder.send({ type: "reload" })));
