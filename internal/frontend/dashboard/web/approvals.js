// A card for each pending approval.

import { sendCommand } from "./api.js";
import { createBadge, createButton, createElement, createTime, getElement, getTypedElement, renderList } from "./dom.js";
import { drawFrame, readFrames } from "./screen.js";
/** @import { Answer, Box, Endpoint, Process, Question, Request, Scope, State } from "./types.d.ts" */

/** After the cards move, a click may have been aimed at another one. */
const clickGuardDuration = 600;
const pictureTimeout = 10_000;
/** @type {Record<Scope, string>} */
const scopeLabels = { once: "once", endpoint: "this endpoint", conversation: "for this conversation", session: "for the session", forever: "forever" };
/** @type {Record<string, string>} */
const capabilityTitles = {
  submit: "Send a request", evaluate: "Run a script", screenshot: "Take a screenshot", upload: "Upload a file", download: "Download a file",
  read_form_values: "Read form values", read_storage: "List cookies and storage", cross_origin_data: "Send data to another site", expose_secret: "Expose a secret",
};

const foreverDialog = getTypedElement("forever-dialog", HTMLDialogElement);
getElement("forever-cancel").addEventListener("click", () => foreverDialog.close(""));
getElement("forever-confirm").addEventListener("click", () => foreverDialog.close("confirmed"));
let clickGuardTimer = 0;
/** Pictures load one at a time, since a browser opens only six connections to a host. */
let pictureQueue = Promise.resolve();
/** @type {Process[]} */
let processes = [];

/** @param {State} state */
export function renderApprovals(state) {
  processes = state.processes ?? [];
  const items = processes.flatMap((process) => (process.pending ?? []).map((question) => ({ processName: process.name, question })));
  const list = getElement("approval-list");
  if (!renderList(list, items.toSorted((a, b) => Date.parse(a.question.asked) - Date.parse(b.question.asked)), createCard)) return;
  /** @param {string | null} value */
  const setDisabled = (value) => list.querySelectorAll("button.allow").forEach((button) => (button.ariaDisabled = value));
  setDisabled("true");
  clearTimeout(clickGuardTimer);
  clickGuardTimer = setTimeout(() => setDisabled(null), clickGuardDuration);
}

/** @param {{processName: string, question: Question}} item */
function createCard({ processName, question }) {
  const { request, members } = question;
  const subject = request.capability ?? request.action ?? "";
  const title = members ? `Send ${members.length} requests` : (capabilityTitles[subject] ?? `Allow ${subject}`);
  const header = createElement("header", {}, createElement("h2", {}, title), createBadge(subject, "warning"), createBadge(processName), createTime(question.asked));
  const reason = [question.source, question.reason].filter(Boolean).join(": ");
  const details = (members ?? [question]).map((each) => createRequestDetails(each.request));
  const body = createElement("div", { class: "approval-body" }, ...details, createElement("p", { class: "muted" }, `Required by ${reason}`));
  const footer = createElement("footer", { class: "buttons" }, ...listAnswers(question).map((answer) => createAnswerButton(processName, question, answer)));
  return createElement("article", { class: "approval panel", "aria-label": title }, header, createPicture(processName, members?.[0] ?? question), body, footer);
}

/** Shows all that an answer covers. @param {Request} request */
function createRequestDetails({ action, origin, from, method, url, path, detail, write }) {
  const rows = [
    [method ? "Request" : "URL", url && [method, url].filter(Boolean).join(" ")],
    ["Endpoint", write && formatEndpoint(write.endpoint) !== `${method} ${url}` ? formatEndpoint(write.endpoint) : ""],
    ["Sent as", write?.wire_method],
    ["Why a write", write?.reason],
    ["Read from", from],
    ["Origin", origin],
    ["Page", write?.title],
    ["Caused by", write?.background ? "the page, in the background" : [action, write?.target].filter(Boolean).join(" ")],
    ["File", path],
  ];
  const fields = write?.fields?.map(({ name, value }) => [name || "(body)", value || "(empty)"]);
  return createElement("div", { class: "request" },
    createDefinitionList(rows, "summary"),
    fields && createElement("h3", {}, "Fields"),
    fields && createDefinitionList(fields, "fields"),
    write?.incomplete && createElement("p", { class: "banner warning" }, "A part of the body, such as a file, cannot be shown."),
    detail && createElement("pre", {}, detail));
}

/** Returns what "this endpoint" covers. @param {Endpoint} endpoint */
function formatEndpoint({ method, url, query, body, graphql = [] }) {
  const parameters = [...Object.entries(query ?? {}), ...Object.entries(body ?? {})].map(([name, value]) => `${name}=${value}`);
  return [method, url, ...[...parameters, ...graphql].map((text) => `[${text}]`)].join(" ");
}

/** @param {(string | undefined)[][]} rows pairs of a name and a value @param {string} className */
function createDefinitionList(rows, className) {
  return createElement("dl", { class: className }, ...rows.flatMap(([name, value]) => (value ? [createElement("dt", {}, name), createElement("dd", {}, value)] : [])));
}

/** @param {Question} question @returns {Answer[]} */
function listAnswers({ scopes }) {
  const rejectionScopes = scopes.filter((scope) => scope !== "conversation" && scope !== "forever");
  return [...scopes.map((scope) => ({ allow: true, scope })), ...rejectionScopes.map((scope) => ({ allow: false, scope }))];
}

/** @param {string} processName @param {Question} question @param {Answer} answer */
function createAnswerButton(processName, { id, suggested }, answer) {
  const label = answer.allow ? `Allow ${scopeLabels[answer.scope]}` : answer.scope === "once" ? "Reject" : `Reject ${scopeLabels[answer.scope]}`;
  const className = !answer.allow ? "reject" : answer.scope === suggested ? "allow primary" : "allow";
  return createButton(label, async () => {
    const sure = answer.scope === "forever" && (await confirmForever());
    if (sure || answer.scope !== "forever") await sendCommand("answer", { process: processName, id, answer: { ...answer, sure } });
  }, { class: className });
}

/** @returns {Promise<boolean>} */
function confirmForever() {
  foreverDialog.returnValue = "";
  foreverDialog.showModal();
  return new Promise((resolve) => foreverDialog.addEventListener("close", () => resolve(foreverDialog.returnValue === "confirmed"), { once: true }));
}

/** Returns the only tab that question can be about, if it still shows that origin. @param {string} processName @param {Question} question */
function findTab(processName, { conversation, request }) {
  const browsers = processes.find(({ name }) => name === processName)?.browsers ?? [];
  const owner = browsers.find(({ id }) => id === conversation);
  const matches = (owner ? [owner] : browsers).flatMap((browser) => (browser.tabs ?? []).map((tab) => ({ browser, tab })))
    .filter(({ tab }) => (request.tab ? tab.name === request.tab : tab.is_current && tab.origin === request.origin));
  return matches.length === 1 ? matches[0] : undefined;
}

/** @param {string} processName @param {Question} question */
function createPicture(processName, question) {
  const found = findTab(processName, question);
  if (!found) return undefined;
  const canvas = createElement("canvas", { role: "img", "aria-label": "The page" });
  const picture = createElement("div", { class: "picture" }, canvas);
  const caption = createElement("figcaption", { class: "muted" }, "Loading the page's picture…");
  const { last_click: click } = found.tab;
  const isCause = click && question.request.action === "click" && Date.parse(click.time) <= Date.parse(question.asked);
  const loadPicture = async () => {
    const signal = AbortSignal.timeout(pictureTimeout);
    for await (const frame of readFrames({ process: processName, browser: found.browser.id, tab: found.tab.name }, signal)) {
      await drawFrame(canvas, frame, signal);
      if (isCause) picture.append(createHighlight(click.box, frame));
      caption.replaceChildren("The page at ", createTime(new Date().toISOString()), isCause ? ", with the clicked element marked" : "");
      return;
    }
    throw new Error("the tab closed");
  };
  pictureQueue = pictureQueue.then(loadPicture).catch(() => caption.replaceChildren("No picture of the page is available."));
  return createElement("figure", {}, picture, caption);
}

/** @param {Box} box @param {{width: number, height: number}} viewport */
function createHighlight(box, { width, height }) {
  const highlight = createElement("div", { class: "highlight", role: "img", "aria-label": "The clicked element" });
  Object.assign(highlight.style, {
    left: `${(100 * box.x) / width}%`, top: `${(100 * box.y) / height}%`, width: `${(100 * box.width) / width}%`, height: `${(100 * box.height) / height}%`,
  });
  return highlight;
}
