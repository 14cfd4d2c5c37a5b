import { Accordion, Checkbox, DropdownMenu, Select, Slider, Tabs, unstable_OneTimePasswordField as CodeField } from "radix-ui";
import { countries } from "../data.js";
import { renderPage, useReportedState } from "../react.js";

const popupStyle = { background: "white", border: "1px solid", maxHeight: 200 };

function Page() {
  const [country, setCountry] = useReportedState("Country", "");
  const [volume, setVolume] = useReportedState("Volume", [20]);
  const [hasAgreed, setAgreed] = useReportedState("Agree", false);
  const [section, setSection] = useReportedState("Shipping", "");
  const [tab, setTab] = useReportedState("tab", "profile");
  const [isMenuOpen, setMenuOpen] = useReportedState("Actions", false);
  const [code, setCode] = useReportedState("code", "");
  return <div style={{ display: "grid", gap: 12, width: 400 }}>
    <Select.Root value={country} onValueChange={setCountry}>
      <Select.Trigger aria-label="Country"><Select.Value placeholder="Choose" /></Select.Trigger>
      <Select.Portal><Select.Content position="popper" style={popupStyle}><Select.Viewport>
        {countries.map((label) => <Select.Item key={label} value={label}><Select.ItemText>{label}</Select.ItemText></Select.Item>)}
      </Select.Viewport></Select.Content></Select.Portal>
    </Select.Root>
    <Slider.Root value={volume} onValueChange={setVolume} max={1000} step={5} style={{ position: "relative", display: "flex", height: 20, background: "silver" }}>
      <Slider.Track><Slider.Range /></Slider.Track><Slider.Thumb aria-label="Volume" style={{ display: "block", width: 20, height: 20, background: "black" }} />
    </Slider.Root>
    <label><Checkbox.Root checked={hasAgreed} onCheckedChange={setAgreed} style={{ width: 20, height: 20 }} />Agree</label>
    <Accordion.Root type="single" collapsible value={section} onValueChange={setSection}>
      <Accordion.Item value="shipping"><Accordion.Header><Accordion.Trigger>Shipping</Accordion.Trigger></Accordion.Header><Accordion.Content>Two days</Accordion.Content></Accordion.Item>
    </Accordion.Root>
    <Tabs.Root value={tab} onValueChange={setTab}><Tabs.List><Tabs.Trigger value="profile">Profile</Tabs.Trigger><Tabs.Trigger value="billing">Billing</Tabs.Trigger></Tabs.List></Tabs.Root>
    <DropdownMenu.Root open={isMenuOpen} onOpenChange={setMenuOpen}>
      <DropdownMenu.Trigger>Actions</DropdownMenu.Trigger>
      <DropdownMenu.Portal><DropdownMenu.Content style={popupStyle}><DropdownMenu.Item>Archive</DropdownMenu.Item></DropdownMenu.Content></DropdownMenu.Portal>
    </DropdownMenu.Root>
    <CodeField.Root value={code} onValueChange={setCode}>{[0, 1, 2, 3].map((index) => <CodeField.Input key={index} style={{ width: 30 }} />)}</CodeField.Root>
  </div>;
}
renderPage(<Page />);
