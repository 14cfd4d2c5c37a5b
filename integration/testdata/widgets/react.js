import { useState } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { stateGetters } from "./data.js";

/** useState whose value tests can read as getState(name). */
export function useReportedState(name, initialValue, format = (value) => value) {
  const [value, setValue] = useState(initialValue);
  stateGetters[name] = () => format(value);
  return [value, setValue];
}

export function renderPage(element) {
  flushSync(() => createRoot(document.querySelector("main")).render(element));
}
