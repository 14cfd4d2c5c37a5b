// Opens a URL with a client library, and stays connected until stdin closes.
const [library, url] = process.argv.slice(2);
const address = process.env.GLASS_CDP_URL;

(async () => {
  const browser = await (library === "playwright" ? require("playwright-core").chromium.connectOverCDP(address) : require("puppeteer-core").connect({ browserWSEndpoint: address }));
  const page = await browser.newPage();
  await page.goto(url, { waitUntil: "domcontentloaded" });
  process.stdin.on("end", () => browser.close()).resume();
})();
