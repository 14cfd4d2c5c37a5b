import ace from "ace-builds";
import "ace-builds/src-noconflict/mode-python.js";
import { appendEditorHost, initialCode, stateGetters } from "../data.js";

const editor = ace.edit(appendEditorHost(), { value: initialCode, mode: "ace/mode/python" });
stateGetters.Source = () => editor.getValue();
