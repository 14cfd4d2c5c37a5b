import Select from "react-select";
import AsyncSelect from "react-select/async";
import { colorOptions, countryOptions } from "../data.js";
import { renderPage, useReportedState } from "../react.js";

const loadCountries = (query, resolve) => void setTimeout(() => resolve(countryOptions.filter(({ label }) => label.includes(query))), 200);

function Page() {
  const [country, setCountry] = useReportedState("Country", null, (option) => option?.label);
  const [remote, setRemote] = useReportedState("Remote", null, (option) => option?.label);
  const [plain, setPlain] = useReportedState("Plain", null, (option) => option?.label);
  const [colors, setColors] = useReportedState("Colors", [], (options) => options.map(({ label }) => label));
  return <>
    <label htmlFor="country">Country</label><Select inputId="country" options={countryOptions} value={country} onChange={setCountry} />
    <Select aria-label="Colors" isMulti options={colorOptions} value={colors} onChange={setColors} />
    <AsyncSelect aria-label="Remote" loadOptions={loadCountries} value={remote} onChange={setRemote} />
    <Select aria-label="Plain" isSearchable={false} menuPortalTarget={document.body} options={countryOptions} value={plain} onChange={setPlain} />
  </>;
}
renderPage(<Page />);
