const { chromium } = require("playwright-core");
const [siteURL] = process.argv.slice(2);

(async () => {
  const browser = await chromium.connectOverCDP(process.env.GLASS_CDP_URL);
  const page = await (await browser.newContext()).newPage();
  await page.route("**/mocked", (route) => route.fulfill({ body: "from the route" }));
  await page.goto(siteURL);
  await page.getByText("from the route").waitFor();
  await page.frameLocator("iframe").getByRole("button").click();
  await page.frameLocator("iframe").getByText("frame clicked").waitFor();
  const [popup] = await Promise.all([page.waitForEvent("popup"), page.click("#popup")]);
  await popup.getByText("In the popup").waitFor();
  await popup.close();
  await page.setInputFiles("#file", "note.txt");
  await page.getByText("uploaded hello").waitFor();
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  await download.saveAs("report.txt");
  await page.screenshot({ path: "page.png" });
  await page.click("#order");
  await page.getByText("Order placed").waitFor();
  await browser.close();
})();
