// Draws a tab's frames on a canvas.

import { readStream, sleep } from "./api.js";
/** @import { Address, Frame } from "./types.d.ts" */

const reconnectDelay = 1000;

/** @param {Address} address @param {AbortSignal} signal @returns {AsyncGenerator<Frame>} */
export function readFrames(address, signal) {
  return readStream("frames", address, signal);
}

/** @param {HTMLCanvasElement} canvas @param {Frame} frame @param {AbortSignal} signal */
export async function drawFrame(canvas, frame, signal) {
  const bitmap = await createImageBitmap(new Blob([Uint8Array.fromBase64(frame.jpeg)], { type: "image/jpeg" }));
  if (!signal.aborted) {
    [canvas.width, canvas.height] = [bitmap.width, bitmap.height];
    canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
    canvas.dataset.hasFrame = "";
  }
  bitmap.close();
}

/** A canvas that shows one tab at a time. */
export class LiveScreen {
  #addressKey = "";
  #drawnKey = "";
  #controller = new AbortController();
  /** The size of the tab's viewport in CSS pixels, or null until its first frame. @type {{width: number, height: number} | null} */
  viewport = null;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
  }

  /** Streams the tab at address. With null, the stream ends and the last frame stays. @param {Address | null} address */
  showTab(address) {
    const key = JSON.stringify(address);
    if (key === this.#addressKey) return;
    this.#addressKey = key;
    this.#controller.abort();
    if (!address) return;
    if (key !== this.#drawnKey) {
      this.canvas.getContext("2d")?.reset();
      delete this.canvas.dataset.hasFrame;
      this.viewport = null;
    }
    this.#drawnKey = key;
    this.#controller = new AbortController();
    void this.#streamFrames(address, this.#controller.signal);
  }

  /** @param {Address} address @param {AbortSignal} signal */
  async #streamFrames(address, signal) {
    while (!signal.aborted) {
      try {
        for await (const frame of readFrames(address, signal)) {
          await drawFrame(this.canvas, frame, signal);
          if (!signal.aborted) this.viewport = frame;
        }
      } catch {
        // The state stream reports a closed tab or a lost connection.
      }
      await sleep(reconnectDelay);
    }
  }
}
