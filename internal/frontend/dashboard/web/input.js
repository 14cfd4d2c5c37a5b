// Forwards a person's mouse, keyboard and paste events to the tab that they control.

import { sendCommand } from "./api.js";
/** @import { LiveScreen } from "./screen.js" */
/** @import { Address, PersonEvent } from "./types.d.ts" */

const buttonNames = ["left", "middle", "right"];
const forwardedNamedKeys = /^(Enter|Tab|Backspace|Delete|Escape|Home|End|Page(Up|Down)|Arrow\w+)$/;
const pixelsPerLine = 40;

/** @param {MouseEvent | KeyboardEvent} event */
function listModifiers(event) {
  return ["Control", "Alt", "Meta", "Shift"].filter((name) => event.getModifierState(name));
}

export class InputForwarder {
  /** @type {Address | null} */
  #address = null;
  /** @type {{address: Address, events: PersonEvent[]}[]} */
  #queue = [];
  #sending = Promise.resolve();
  #heldButton = "";
  #screen;
  #keyboard;

  /** @param {LiveScreen} screen @param {HTMLTextAreaElement} keyboard an invisible field, so that input methods and on-screen keyboards work */
  constructor(screen, keyboard) {
    this.#screen = screen;
    this.#keyboard = keyboard;
    this.#listenToMouse(screen.canvas);
    this.#listenToTouch(screen.canvas);
    this.#listenToKeyboard(keyboard);
  }

  /** Sets the tab that receives input, or null for none. @param {Address | null} address */
  setTarget(address) {
    const isStarting = address !== null && this.#address === null;
    this.#address = address;
    this.#keyboard.hidden = address === null;
    if (isStarting) this.#keyboard.focus({ preventScroll: true });
  }

  /** Resolves when every event so far has been sent. */
  flush() {
    return this.#sending;
  }

  /** Queues event. One request runs at a time, which keeps the order. @param {PersonEvent} event */
  send(event) {
    if (!this.#address) return;
    let batch = this.#queue.at(-1);
    if (!batch || JSON.stringify(batch.address) !== JSON.stringify(this.#address)) {
      this.#queue.push((batch = { address: this.#address, events: [] }));
      this.#sending = this.#sending.then(() => this.#sendNextBatch());
    }
    const last = batch.events.at(-1);
    if (last?.type === "wheel" && event.type === "wheel") {
      last.delta_x = (last.delta_x ?? 0) + (event.delta_x ?? 0);
      last.delta_y = (last.delta_y ?? 0) + (event.delta_y ?? 0);
    } else if (last?.type === "mousemove" && event.type === "mousemove") Object.assign(last, event);
    else batch.events.push(event);
  }

  async #sendNextBatch() {
    const batch = this.#queue.shift();
    // After a failed click, the keys that follow would reach the wrong field.
    if (batch && !(await sendCommand("input", { ...batch.address, events: batch.events }))) this.#queue = [];
  }

  /** Sends event at a point of the canvas. @param {{clientX: number, clientY: number}} point @param {PersonEvent} event */
  #sendAt({ clientX, clientY }, event) {
    const { canvas, viewport } = this.#screen;
    const box = canvas.getBoundingClientRect();
    if (viewport) this.send({ ...event, x: ((clientX - box.x) * viewport.width) / box.width, y: ((clientY - box.y) * viewport.height) / box.height });
  }

  /** @param {HTMLCanvasElement} canvas */
  #listenToMouse(canvas) {
    /** @param {MouseEvent} event */
    const sendMouse = (event) => {
      const type = /** @type {PersonEvent["type"]} */ (event.type);
      this.#sendAt(event, { type, button: this.#heldButton, click_count: event.detail, modifiers: listModifiers(event).join("+") });
    };
    canvas.addEventListener("mousedown", (event) => {
      if (!this.#address || !buttonNames[event.button]) return;
      event.preventDefault();
      this.#keyboard.focus({ preventScroll: true });
      this.#heldButton = buttonNames[event.button];
      sendMouse(event);
    });
    // A drag continues outside the canvas.
    addEventListener("mousemove", (event) => (this.#heldButton || event.target === canvas) && sendMouse(event));
    addEventListener("mouseup", (event) => {
      if (this.#heldButton) sendMouse(event);
      this.#heldButton = "";
    });
    canvas.addEventListener("contextmenu", (event) => this.#address && event.preventDefault());
    canvas.addEventListener("wheel", (event) => {
      if (!this.#address) return;
      event.preventDefault();
      const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : pixelsPerLine;
      this.#sendAt(event, { type: "wheel", delta_x: event.deltaX * scale, delta_y: event.deltaY * scale });
    }, { passive: false });
  }

  /** A swipe scrolls the page. A tap arrives as mouse events. @param {HTMLCanvasElement} canvas */
  #listenToTouch(canvas) {
    let previous = { clientX: 0, clientY: 0 };
    canvas.addEventListener("touchstart", (event) => (previous = event.touches[0]), { passive: true });
    canvas.addEventListener("touchmove", (event) => {
      if (!this.#address || event.touches.length > 1) return;
      event.preventDefault();
      const [touch] = event.touches;
      const scale = (this.#screen.viewport?.width ?? 0) / canvas.clientWidth;
      this.#sendAt(touch, { type: "wheel", delta_x: (previous.clientX - touch.clientX) * scale, delta_y: (previous.clientY - touch.clientY) * scale });
      previous = touch;
    }, { passive: false });
  }

  /** @param {HTMLTextAreaElement} keyboard */
  #listenToKeyboard(keyboard) {
    keyboard.addEventListener("keydown", (event) => {
      if (event.isComposing || event.defaultPrevented) return;
      if (event.key === "Escape" && event.shiftKey) {
        event.preventDefault();
        document.getElementById("control-button")?.focus();
        return;
      }
      // Characters and pastes arrive as input events. AltGr is reported as Control+Alt.
      const isEditingShortcut = (event.ctrlKey || event.metaKey) && !event.altKey && /^[acxyz]$/i.test(event.key);
      if (!isEditingShortcut && !forwardedNamedKeys.test(event.key)) return;
      event.preventDefault();
      this.send({ type: "key", key: [...listModifiers(event), event.key].join("+") });
    });
    const sendText = () => {
      if (keyboard.value) this.send({ type: "text", text: keyboard.value });
      keyboard.value = "";
    };
    keyboard.addEventListener("input", (event) => (event instanceof InputEvent && event.isComposing) || sendText());
    keyboard.addEventListener("compositionend", sendText);
  }
}
