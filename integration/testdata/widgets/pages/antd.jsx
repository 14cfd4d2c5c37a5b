import { Checkbox, Collapse, DatePicker, Input, InputNumber, Select, Slider, Switch, Tabs, Tree } from "antd";
import { colorOptions, countryOptions } from "../data.js";
import { renderPage, useReportedState } from "../react.js";

const getCountryLabel = (value) => countryOptions.find((option) => option.value === value)?.label;
const treeData = [{ key: "fruit", title: "Fruit", children: [{ key: "pear", title: "Pear" }] }];

function Page() {
  const [country, setCountry] = useReportedState("Country", undefined, getCountryLabel);
  const [searched, setSearched] = useReportedState("Searchable", undefined, getCountryLabel);
  const [colors, setColors] = useReportedState("Colors", []);
  const [date, setDate] = useReportedState("Due", null, (value) => value?.format("YYYY-MM-DD"));
  const [quantity, setQuantity] = useReportedState("Quantity", 3);
  const [volume, setVolume] = useReportedState("Volume", 20);
  const [isDark, setDark] = useReportedState("Dark mode", false);
  const [hasAgreed, setAgreed] = useReportedState("Agree", false);
  const [code, setCode] = useReportedState("code", "");
  const [panels, setPanels] = useReportedState("Shipping", []);
  const [tab, setTab] = useReportedState("tab", "profile");
  const [expandedKeys, setExpandedKeys] = useReportedState("Fruit", []);
  return <div style={{ display: "grid", gap: 8, width: 400 }}>
    <Select aria-label="Country" options={countryOptions} value={country} onChange={setCountry} />
    <Select aria-label="Searchable" showSearch={{ optionFilterProp: "label" }} options={countryOptions} value={searched} onChange={setSearched} />
    <Select aria-label="Colors" mode="multiple" options={colorOptions} value={colors} onChange={setColors} />
    <DatePicker aria-label="Due" value={date} onChange={setDate} />
    <InputNumber aria-label="Quantity" min={1} max={10} value={quantity} onChange={setQuantity} />
    <Slider ariaLabelForHandle="Volume" value={volume} onChange={setVolume} />
    <div><Switch aria-label="Dark mode" checked={isDark} onChange={setDark} /></div>
    <Checkbox checked={hasAgreed} onChange={(event) => setAgreed(event.target.checked)}>Agree</Checkbox>
    <Input.OTP length={4} value={code} onChange={setCode} />
    <Collapse activeKey={panels} onChange={setPanels} items={[{ key: "shipping", label: "Shipping", children: "Two days" }]} />
    <Tabs activeKey={tab} onChange={setTab} items={[{ key: "profile", label: "Profile" }, { key: "billing", label: "Billing" }]} />
    <Tree treeData={treeData} expandedKeys={expandedKeys} onExpand={setExpandedKeys} />
  </div>;
}
renderPage(<Page />);
