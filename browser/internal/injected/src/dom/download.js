/** Downloads a same-origin url instead of navigating to it. @param {string} url */
export function startDownload(url) {
  Object.assign(document.createElement("a"), { href: url, download: "" }).click();
}
