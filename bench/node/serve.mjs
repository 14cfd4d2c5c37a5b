// What the benchmark's Node programs share: their settings and their request loop.
import { createInterface } from "node:readline";

/** @typedef {Record<string, (...args: string[]) => unknown>} Tools */

export const chromePath = process.env.BENCH_CHROME ?? "";
export const chromeFlags = (process.env.BENCH_CHROME_FLAGS ?? "").split("\n");

/**
 * Runs the tool that the command line names. If it names none, this serves
 * tools/call requests until stdin ends, as an MCP server would.
 * @param {Tools} tools
 */
export async function serve(tools) {
  const [name, ...args] = process.argv.slice(2);
  if (name) {
    console.log(await tools[name](...args));
    return;
  }
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, params } = JSON.parse(line);
    let text, isError;
    try {
      text = String((await tools[params.name](...(params.arguments.args ?? []))) ?? "");
    } catch (error) {
      [text, isError] = [String(error), true];
    }
    console.log(JSON.stringify({ id, result: { content: [{ text }], isError } }));
  }
}

/**
 * Distributes urls over tabs, and returns one JSON line for each item.
 * @template Tab
 * @param {Tab[]} tabs
 * @param {string[]} urls
 * @param {(tab: Tab, url: string) => Promise<object[]>} readPage
 */
export async function scrapeInTabs(tabs, urls, readPage) {
  const queue = urls.values();
  /** @type {string[]} */
  const lines = [];
  await Promise.all(
    tabs.map(async (tab) => {
      for (const url of queue) {
        for (const item of await readPage(tab, url)) lines.push(JSON.stringify({ url, ...item }));
      }
    }),
  );
  return lines.join("\n");
}

/** Runs in the page. */
export function readItems() {
  return [...document.querySelectorAll(".item")].map((item) => ({
    name: item.querySelector(".name")?.textContent,
    price: item.querySelector(".price")?.textContent,
  }));
}
