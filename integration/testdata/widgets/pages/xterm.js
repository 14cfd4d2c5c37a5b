import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { appendHTML, stateGetters } from "../data.js";

const terminal = new Terminal({ rows: 10 });
terminal.open(appendHTML("<div></div>"));
terminal.write("$ ");
let received = "";
terminal.onData((data) => {
  received += data;
  terminal.write(data.replaceAll("\r", "\r\n$ ").replace(/[^ -~\r\n]/g, ""));
});
stateGetters.received = () => JSON.stringify(received);
