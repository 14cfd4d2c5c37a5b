import CodeMirror from "codemirror5";
import "codemirror5/lib/codemirror.css";
import "codemirror5/mode/python/python.js";
import "codemirror5/addon/edit/closebrackets.js";
import { appendHTML, initialCode, stateGetters } from "../data.js";

for (const [name, readOnly] of [["Source", false], ["Locked", true]]) {
  const editor = CodeMirror(appendHTML("<div></div>"), { value: initialCode, mode: "python", lineNumbers: true, autoCloseBrackets: true, screenReaderLabel: name, readOnly });
  stateGetters[name] = () => editor.getValue();
}
