// Playwright as a library: the scripts that its user would write for each workload and each action.
import { readFileSync } from "node:fs";
import { chromium } from "playwright-core";
import { chromeFlags, chromePath, readItems, scrapeInTabs, serve } from "./serve.mjs";

const browser = await chromium.launch({ executablePath: chromePath, args: chromeFlags, downloadsPath: process.cwd() });
const context = await browser.newContext();
context.setDefaultTimeout(120_000);
const page = await context.newPage();
const readOutline = () => page.ariaSnapshot({ mode: "ai" });

await serve({
  async cold(url) {
    await page.goto(url);
    return readOutline();
  },
  async scrape(file) {
    const tabs = [page, ...(await Promise.all([1, 2, 3].map(() => context.newPage())))];
    return scrapeInTabs(tabs, readFileSync(file, "utf8").split("\n"), async (tab, url) => {
      await tab.goto(url, { waitUntil: "domcontentloaded" });
      await tab.locator(".item").first().waitFor({ state: "attached" });
      return tab.evaluate(readItems);
    });
  },
  outline: readOutline,
  open: (url) => page.goto(url),
  back: () => page.goBack(),
  forward: () => page.goForward(),
  reload: () => page.reload(),
  wait: (selector) => page.locator(selector).waitFor(),
  tabs: () => context.pages().map((tab) => tab.url()),
  text: () => page.innerText("body"),
  html: () => page.content(),
  value: (selector) => page.inputValue(selector),
  extract: async () => JSON.stringify(await page.evaluate(readItems)),
  screenshot: async (path) => (await page.screenshot({ path })).length,
  pdf: async (path) => (await page.pdf({ path })).length,
  console: async () => (await page.consoleMessages()).map((message) => message.text()),
  network: async () => (await page.requests()).map((request) => request.url()),
  cookies: async () => JSON.stringify(await context.cookies()),
  storage: () => page.evaluate(() => Object.keys(localStorage)),
  click: (selector) => page.click(selector),
  fill: (selector, text) => page.fill(selector, text),
  type: (selector, text) => page.locator(selector).pressSequentially(text),
  press: (key) => page.keyboard.press(key),
  select: (selector, label) => page.selectOption(selector, { label }),
  check: (selector) => page.check(selector),
  uncheck: (selector) => page.uncheck(selector),
  hover: (selector) => page.hover(selector),
  scroll: () => page.evaluate(() => scrollBy(0, 600)),
  drag: (from, to) => page.dragAndDrop(from, to),
  upload: (selector, path) => page.setInputFiles(selector, path),
  async download(selector, path) {
    const [download] = await Promise.all([page.waitForEvent("download"), page.click(selector)]);
    await download.saveAs(path);
    await download.delete();
  },
  evaluate: (code) => page.evaluate(code),
});
await browser.close();
