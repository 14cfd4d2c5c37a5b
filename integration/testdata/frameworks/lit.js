import { LitElement, html } from "lit";
import { repeat } from "lit/directives/repeat.js";

class Button extends LitElement {
  static shadowRootOptions = { mode: "closed" };
  render = () => html`<button><slot></slot></button>`;
}
customElements.define("x-button", Button);

class App extends LitElement {
  static properties = { draft: {}, items: {} };

  constructor() {
    super();
    this.draft = { name: "", day: "", size: "Small", urgent: false };
    this.items = [];
  }

  edit({ target }) {
    this.draft = { ...this.draft, [target.name]: target.type === "checkbox" ? target.checked : target.value };
  }

  async add(event) {
    event.preventDefault();
    this.items = [...this.items, await (await fetch("/echo", { method: "POST", body: JSON.stringify(this.draft) })).json()];
    this.draft = { ...this.draft, name: "" };
  }

  row = (item) => html`
    <li>${Object.values(item).join("/")} <x-button @click=${() => (this.items = this.items.filter((other) => other !== item))}>Remove ${item.name}</x-button></li>`;

  render = () => html`
    <form @submit=${this.add} @input=${this.edit}>
      <label>Name <input name="name" .value=${this.draft.name}></label>
      <label>Day <input name="day" type="date"></label>
      <label>Size <select name="size"><option>Small</option><option>Large</option></select></label>
      <label>Urgent <input name="urgent" type="checkbox"></label>
      <button ?disabled=${!this.draft.name}>Add</button>
      <ul>${repeat(this.items, (item) => item.name, this.row)}</ul>
    </form>`;
}
customElements.define("x-app", App);
document.querySelector("main").append(new App());
