import * as monaco from "monaco-editor";
import { appendEditorHost, initialCode, stateGetters } from "../data.js";

// Language services need workers, which these pages do not bundle.
globalThis.MonacoEnvironment = { getWorker: () => new Worker(URL.createObjectURL(new Blob([""]))) };
for (const [name, editContext] of [["Source", true], ["Legacy", false]]) {
  const editor = monaco.editor.create(appendEditorHost(), { value: initialCode, language: "python", ariaLabel: name, editContext });
  stateGetters[name] = () => editor.getValue();
}
