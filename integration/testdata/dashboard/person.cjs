// Plays the person at the dashboard. Each line of stdin is a JSON string of Playwright code; each line of stdout is its outcome.
const readline = require("node:readline");
const { chromium } = require("playwright-core");

const AsyncFunction = (async () => {}).constructor;

async function main(executablePath, ...args) {
  const browser = await chromium.launch({ executablePath, args });
  const context = await browser.newContext({ viewport: { width: 1360, height: 800 }, permissions: ["clipboard-read", "clipboard-write"] });
  const page = await context.newPage();
  page.setDefaultTimeout(30_000);
  // A failed request is an expected state of the dashboard; any other error is a fault.
  const pageErrors = [];
  page.on("pageerror", (error) => pageErrors.push(String(error)));
  page.on("console", (message) => message.type() === "error" && !message.text().startsWith("Failed to load resource") && pageErrors.push(message.text()));
  page.on("request", (request) => new URL(request.url()).hostname === "127.0.0.1" || pageErrors.push(`request for ${request.url()}`));

  for await (const line of readline.createInterface({ input: process.stdin })) {
    const outcome = {};
    try {
      outcome.value = String(await new AsyncFunction("page", JSON.parse(line))(page));
    } catch (error) {
      pageErrors.push(`${error}\npage text:\n${await page.locator("body").innerText()}`);
    }
    console.log(JSON.stringify({ ...outcome, errors: pageErrors.splice(0) }));
  }
  await browser.close();
}

main(...process.argv.slice(2));
