// Opens a URL in Playwright, prints the page's text, and then saves or first loads a storage state.
const { chromium } = require("playwright-core");

const [executablePath, mode, path, url] = process.argv.slice(2);
(async () => {
  const browser = await chromium.launch({ executablePath });
  const context = await browser.newContext(mode === "load" ? { storageState: path } : {});
  const page = await context.newPage();
  await page.goto(url);
  console.log(await page.innerText("body"));
  if (mode === "save") await context.storageState({ path });
  await browser.close();
})();
