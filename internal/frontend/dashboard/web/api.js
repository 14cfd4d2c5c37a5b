// Requests to the dashboard's server.

import { showToast } from "./dom.js";

export class UnauthorizedError extends Error {}

/** Moves the token from the URL to sessionStorage, out of the history and of screen shares. @returns {boolean} whether the URL had one */
export function storeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return false;
  sessionStorage.setItem("token", token);
  history.replaceState(null, "", location.pathname);
  return true;
}

/** @param {unknown} error */
export function formatError(error) {
  if (error instanceof TypeError) return "The dashboard's server does not respond.";
  return error instanceof Error ? error.message : String(error);
}

/** @param {string} name @param {object} body @param {AbortSignal} [signal] */
async function post(name, body, signal) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("token")}` };
  const response = await fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(body), signal });
  if (response.ok) return response;
  throw new (response.status === 401 ? UnauthorizedError : Error)((await response.text()).trim());
}

/** Sends a command, and shows its error. @param {string} name @param {object} body @returns {Promise<boolean>} whether it succeeded */
export async function sendCommand(name, body = {}) {
  try {
    await post(name, body);
    return true;
  } catch (error) {
    showToast(formatError(error));
    return false;
  }
}

/** Yields each JSON line of a response. @template T @param {string} name @param {object} body @param {AbortSignal} [signal] @returns {AsyncGenerator<T>} */
export async function* readStream(name, body, signal) {
  const reader = (await post(name, body, signal)).body?.pipeThrough(new TextDecoderStream()).getReader();
  try {
    let partialLine = "";
    for (let chunk; (chunk = (await reader?.read())?.value); ) {
      const lines = (partialLine + chunk).split("\n");
      partialLine = lines.pop() ?? "";
      for (const line of lines) yield JSON.parse(line);
    }
  } finally {
    reader?.cancel().catch(() => {}); // It rejects if the request was aborted.
  }
}

/** @param {number} milliseconds @returns {Promise<void>} */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
