import { exampleSetup } from "prosemirror-example-setup";
import { schema } from "prosemirror-schema-basic";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import "prosemirror-view/style/prosemirror.css";
import { appendEditorHost, stateGetters } from "../data.js";

const doc = schema.node("doc", null, ["Old title", "Old body"].map((text) => schema.node("paragraph", null, schema.text(text))));
const view = new EditorView(appendEditorHost(), { state: EditorState.create({ doc, plugins: exampleSetup({ schema, menuBar: false }) }), attributes: { "aria-label": "Story" } });
stateGetters.Story = () => view.state.doc.textBetween(0, view.state.doc.content.size, "\n", "\n");
