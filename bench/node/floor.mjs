// The floor: each workload in raw CDP, with no checks, no refs and only the waits that the page needs.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromeFlags, chromePath, readItems, scrapeInTabs, serve } from "./serve.mjs";

const profile = mkdtempSync(join(tmpdir(), "floor-"));
const chrome = spawn(chromePath, [...chromeFlags, "--headless", "--remote-debugging-pipe", `--user-data-dir=${profile}`, "--window-size=1280,720", "about:blank"], {
  stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  detached: true,
});
const toChrome = /** @type {import("node:stream").Writable} */ (chrome.stdio[3]);
const fromChrome = /** @type {import("node:stream").Readable} */ (chrome.stdio[4]);

// Replies are emitted under their id, and events under their session and method.
const messages = new EventEmitter();
let lastId = 0;
let incompleteFrame = "";
fromChrome.setEncoding("utf8").on("data", (/** @type {string} */ chunk) => {
  const frames = chunk.split("\0");
  frames[0] = incompleteFrame + frames[0];
  incompleteFrame = frames.pop() ?? "";
  for (const frame of frames) {
    const message = JSON.parse(frame);
    messages.emit(String(message.id ?? (message.sessionId ?? "") + message.method), message);
  }
});
for (const pipe of [toChrome, fromChrome]) pipe.on("error", () => {});

/**
 * @param {string | undefined} sessionId
 * @param {string} method
 * @param {object} params
 */
async function sendCommand(sessionId, method, params = {}) {
  const id = ++lastId;
  toChrome.write(JSON.stringify({ id, sessionId, method, params }) + "\0");
  const [reply] = await once(messages, String(id));
  if (reply.error) throw new Error(`${method}: ${reply.error.message}`);
  return reply.result;
}

/** @returns {Promise<string>} the session of a new tab, or of the one that Chrome starts with */
async function attachToTab(isNew = false) {
  const created = isNew
    ? sendCommand(undefined, "Target.createTarget", { url: "about:blank" })
    : once(messages, "Target.targetCreated").then(([event]) => event.params.targetInfo);
  if (!isNew) await sendCommand(undefined, "Target.setDiscoverTargets", { discover: true, filter: [{ type: "page" }] });
  const { sessionId } = await sendCommand(undefined, "Target.attachToTarget", { targetId: (await created).targetId, flatten: true });
  await sendCommand(sessionId, "Page.enable");
  return sessionId;
}

/**
 * @param {string} tab
 * @param {string} url
 */
async function loadPage(tab, url) {
  await sendCommand(tab, "Page.navigate", { url });
  await once(messages, tab + "Page.loadEventFired");
}

/**
 * @template {unknown[]} Arguments
 * @param {string} tab
 * @param {(...args: Arguments) => unknown} script
 * @param {Arguments} args
 */
async function evaluate(tab, script, ...args) {
  const expression = `(${script})(...${JSON.stringify(args)})`;
  const { result, exceptionDetails } = await sendCommand(tab, "Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true });
  if (exceptionDetails) throw new Error(result.description);
  return result.value;
}

/**
 * Runs in the page: resolves with the text of the first match of selector, once it exists.
 * @param {string} selector
 */
function waitForText(selector) {
  return new Promise((resolve) => {
    const checkMatch = () => {
      const element = document.querySelector(selector);
      if (element) resolve(element.textContent);
    };
    new MutationObserver(checkMatch).observe(document, { childList: true, subtree: true });
    checkMatch();
  });
}

const firstTab = await attachToTab();
const readOutline = () => evaluate(firstTab, () => document.body.innerText);

await serve({
  open: (url) => loadPage(firstTab, url),
  outline: readOutline,
  async cold(url) {
    await loadPage(firstTab, url);
    return readOutline();
  },
  /** The text that every outline must contain. Accessibility trees omit aria-hidden text, so this does too. */
  async visible(url) {
    await loadPage(firstTab, url);
    await evaluate(firstTab, () => document.querySelectorAll("[aria-hidden=true]").forEach((hidden) => hidden.remove()));
    return readOutline();
  },
  async journey(url, name, email) {
    await loadPage(firstTab, url);
    await readOutline();
    for (const [id, text] of [["name", name], ["email", email]]) {
      await evaluate(firstTab, (field) => document.getElementById(field)?.focus(), id);
      await sendCommand(firstTab, "Input.insertText", { text });
    }
    const box = await evaluate(firstTab, () => document.querySelector("button")?.getBoundingClientRect().toJSON());
    const click = { x: box.x + 5, y: box.y + 5, button: "left", clickCount: 1 };
    await Promise.all(["mouseMoved", "mousePressed", "mouseReleased"].map((type) => sendCommand(firstTab, "Input.dispatchMouseEvent", { type, ...click })));
    return evaluate(firstTab, waitForText, "#reply:not(:empty)");
  },
  async scrape(file) {
    const tabs = [firstTab, ...(await Promise.all([1, 2, 3].map(() => attachToTab(true))))];
    return scrapeInTabs(tabs, readFileSync(file, "utf8").split("\n"), async (tab, url) => {
      await sendCommand(tab, "Page.navigate", { url });
      await evaluate(tab, waitForText, ".item");
      return evaluate(tab, readItems);
    });
  },
  intercept() {
    messages.on("Fetch.requestPaused", ({ params }) => sendCommand(undefined, "Fetch.continueRequest", { requestId: params.requestId }).catch(() => {}));
    return sendCommand(undefined, "Fetch.enable", { patterns: [{ urlPattern: "*" }] });
  },
});

if (chrome.pid) process.kill(-chrome.pid, "SIGKILL");
await once(chrome, "exit");
rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
