// One Playwright script over CDP: through glass serve if GLASS_CDP_URL is set, and else straight to a Chrome that it starts.
import { spawn } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import { chromeFlags, chromePath } from "./serve.mjs";

const [url, journeyCount] = process.argv.slice(2);

/** Starts Chrome, which ends with this process, and returns its WebSocket URL. */
async function startChrome() {
  const flags = ["--headless", "--site-per-process", "--remote-debugging-port=0", `--user-data-dir=${mkdtempSync("profile")}`, ...chromeFlags];
  const chrome = spawn(chromePath ?? "chromium", flags, { stdio: ["ignore", "ignore", "pipe"] });
  process.on("exit", () => chrome.kill());
  for await (const line of createInterface(chrome.stderr)) {
    if (line.startsWith("DevTools listening on ")) return line.slice("DevTools listening on ".length);
  }
  throw new Error("Chrome exited without a debugging port");
}

const browser = await chromium.connectOverCDP(process.env.GLASS_CDP_URL ?? (await startChrome()));
const page = await browser.newPage();
for (let i = 0; i < Number(journeyCount); i++) {
  await page.goto(url);
  await page.getByLabel("Name").fill(`Ada${i}`);
  await page.getByLabel("Email").fill("ada@example.com");
  await page.getByRole("button", { name: "Send" }).click();
  console.log(await page.getByText("Thank").innerText());
}
await browser.close();
process.exit();
