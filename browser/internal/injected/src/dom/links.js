import { createElementWalker } from "./accessors.js";
import { listTrees } from "./shadow.js";

/** Lists the absolute URLs of the document's links. @returns {string[]} */
export function listLinks() {
  const urls = [];
  for (const root of listTrees().roots) {
    const walker = createElementWalker(root);
    for (let node; (node = walker.nextNode()); ) {
      if (node instanceof HTMLAnchorElement || node instanceof HTMLAreaElement) urls.push(node.href);
    }
  }
  return urls;
}
