import Quill from "quill";
import "quill/dist/quill.snow.css";
import { appendEditorHost, stateGetters } from "../data.js";

const editor = new Quill(appendEditorHost(), { theme: "snow" });
editor.setText("Old title\nOld body");
editor.root.ariaLabel = "Story";
stateGetters.Story = () => editor.getText().slice(0, -1);
