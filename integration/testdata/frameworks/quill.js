import Quill from "quill";
import "quill/dist/quill.snow.css";

const main = document.querySelector("main");
main.innerHTML = `<div><p>Old <b>draft</b></p><p>in two parts</p></div><button>Save</button><output></output>`;
const editor = new Quill(main.firstChild, { theme: "snow", modules: { toolbar: ["bold", "italic"] } });
// The editor's own model, not its DOM, shows whether it received the input.
main.querySelector(":scope > button").onclick = () => {
  main.lastChild.value = editor.getContents().ops.map(({ insert, attributes }) => (attributes?.bold ? `*${insert}*` : insert)).join("").replaceAll("\n", "¶");
};
