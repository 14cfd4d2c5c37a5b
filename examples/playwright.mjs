// Prints the title of a page. Run it with: glass serve FLAGS -- node playwright.mjs URL
import { chromium } from "playwright-core";

const browser = await chromium.connectOverCDP(process.env.GLASS_CDP_URL);
const page = await browser.newPage();
await page.goto(process.argv[2]);
console.log(await page.title());
await browser.close();
