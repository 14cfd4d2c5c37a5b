const puppeteer = require("puppeteer-core");
const [siteURL] = process.argv.slice(2);

(async () => {
  const browser = await puppeteer.connect({ browserWSEndpoint: process.env.GLASS_CDP_URL, downloadBehavior: { policy: "allow", downloadPath: process.cwd() } });
  const page = await browser.newPage();
  const waitForText = (frame, text) => frame.waitForFunction((expected) => document.body?.innerText.includes(expected), { polling: 50 }, text);
  await page.setRequestInterception(true);
  page.on("request", (request) => (request.url().endsWith("/mocked") ? request.respond({ body: "from the route" }) : request.continue()));
  await page.goto(siteURL);
  await waitForText(page, "from the route");
  const frame = await page.waitForFrame((candidate) => candidate.url().endsWith("/frame"));
  await frame.locator("button").click();
  await waitForText(frame, "frame clicked");
  const [popup] = await Promise.all([new Promise((resolve) => page.once("popup", resolve)), page.click("#popup")]);
  await waitForText(popup, "In the popup");
  await popup.close();
  await (await page.$("#file")).uploadFile("note.txt");
  await waitForText(page, "uploaded hello");
  await page.click("#download");
  await page.screenshot({ path: "page.png" });
  await page.click("#order");
  await waitForText(page, "Order placed");
  await browser.close();
})();
