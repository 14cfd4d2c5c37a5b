import { useState, useTransition } from "react";
import { createRoot } from "react-dom/client";

function App() {
  const [draft, setDraft] = useState({ name: "", day: "", size: "Small", urgent: false });
  const [items, setItems] = useState([]);
  const [, startTransition] = useTransition();
  const edit = ({ target }) => setDraft({ ...draft, [target.name]: target.type === "checkbox" ? target.checked : target.value });
  const add = async (event) => {
    event.preventDefault();
    const saved = await (await fetch("/echo", { method: "POST", body: JSON.stringify(draft) })).json();
    startTransition(() => setItems((old) => [...old, saved]));
    setDraft({ ...draft, name: "" });
  };
  return (
    <form onSubmit={add}>
      <label>Name <input name="name" value={draft.name} onChange={edit} /></label>
      <label>Day <input name="day" type="date" value={draft.day} onChange={edit} /></label>
      <label>Size <select name="size" value={draft.size} onChange={edit}><option>Small</option><option>Large</option></select></label>
      <label>Urgent <input name="urgent" type="checkbox" checked={draft.urgent} onChange={edit} /></label>
      <button disabled={!draft.name}>Add</button>
      <ul>
        {items.map((item) => (
          <li key={item.name}>
            {Object.values(item).join("/")} <button type="button" onClick={() => setItems(items.filter((other) => other !== item))}>Remove {item.name}</button>
          </li>
        ))}
      </ul>
    </form>
  );
}

createRoot(document.querySelector("main")).render(<App />);
