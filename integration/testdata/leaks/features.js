// Every browser feature that can send traffic to a host. A worker reads its target from its URL.

/** @param {string} tag @param {object} properties */
const appendElement = (tag, properties) => document.body.appendChild(Object.assign(document.createElement(tag), properties));

/** @param {RTCIceServer} server */
async function gatherCandidates(server) {
  const peer = new RTCPeerConnection({ iceServers: [server] });
  retained.push(peer);
  peer.createDataChannel("");
  await peer.setLocalDescription();
}

/** @param {string} kind @param {string} url */
const addSpeculationRule = (kind, url) =>
  appendElement("script", { type: "speculationrules", text: JSON.stringify({ [kind]: [{ urls: [url], eagerness: "immediate" }] }) });

/** @type {object[]} */
const retained = [];
const turnCredentials = { username: "u", credential: "c" };

/** @type {Record<string, (url: string, host: string) => unknown>} */
const features = {
  image: (src) => appendElement("img", { src }),
  style: (href) => appendElement("link", { rel: "stylesheet", href }),
  script: (src) => appendElement("script", { src }),
  font: (url) => new FontFace("f", `url(${url})`).load(),
  media: (src) => appendElement("video", { src, preload: "auto" }),
  frame: (src) => appendElement("iframe", { src }),
  fetch: (url) => fetch(url),
  beacon: (url) => navigator.sendBeacon(url, "x"),
  eventstream: (url) => retained.push(new EventSource(url)),
  websocket: (_, host) => retained.push(new WebSocket(`wss://${host}/`)),
  redirect: (url) => fetch(`/redirect?${url}`),
  form: (action, host) => {
    appendElement("iframe", { name: host });
    appendElement("form", { action, target: host }).submit();
  },
  popup: (url) => open(url),
  worker: (url) => retained.push(new Worker(`worker.js?${url}`)),
  sharedworker: (url) => retained.push(new SharedWorker(`worker.js?${url}`)),
  serviceworker: (url, host) => navigator.serviceWorker.register(`worker.js?${url}`, { scope: `${host}/` }),
  preconnect: (href) => appendElement("link", { rel: "preconnect", href }),
  prefetch: (href) => appendElement("link", { rel: "prefetch", href }),
  speculation: (url) => addSpeculationRule("prefetch", url),
  dnsprefetch: (href) => appendElement("link", { rel: "dns-prefetch", href }),
  stun: (_, host) => gatherCandidates({ urls: `stun:${host}` }),
  turn: (_, host) => gatherCandidates({ urls: `turn:${host}`, ...turnCredentials }),
  turntcp: (_, host) => gatherCandidates({ urls: `turn:${host}:443?transport=tcp`, ...turnCredentials }),
  webtransport: (url) => retained.push(new WebTransport(url)),
};

addEventListener("load", async () => {
  const { popup, ...others } = await (await fetch("/targets")).json();
  // Popups run last, because they hide the page, and a hidden page does not apply speculation rules.
  for (const round of [others, { popup }]) {
    for (const [feature, hosts] of Object.entries(round)) {
      for (const host of hosts) Promise.resolve(features[feature](`https://${host}/`, host)).catch(() => {});
    }
    await fetch("/pause");
  }
});
