import { python } from "@codemirror/lang-python";
import { basicSetup, EditorView } from "codemirror";
import { appendEditorHost, initialCode, stateGetters } from "../data.js";

const extensions = [basicSetup, python(), EditorView.contentAttributes.of({ "aria-label": "Source" }), EditorView.theme({ "&": { height: "240px" } })];
const view = new EditorView({ doc: initialCode, extensions, parent: appendEditorHost() });
stateGetters.Source = () => view.state.doc;
