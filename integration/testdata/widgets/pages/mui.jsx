import { Accordion, AccordionDetails, AccordionSummary, Autocomplete, Checkbox, FormControlLabel, MenuItem, Slider, TextField } from "@mui/material";
import { DatePicker, LocalizationProvider } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { colors, countries } from "../data.js";
import { renderPage, useReportedState } from "../react.js";

const renderItems = (labels) => labels.map((label) => <MenuItem key={label} value={label}>{label}</MenuItem>);

function Page() {
  const [country, setCountry] = useReportedState("Country", "");
  const [selectedColors, setColors] = useReportedState("Colors", []);
  const [destination, setDestination] = useReportedState("Destination", "Peru");
  const [date, setDate] = useReportedState("Due", null, (value) => value?.format("YYYY-MM-DD"));
  const [volume, setVolume] = useReportedState("Volume", 20);
  const [hasAgreed, setAgreed] = useReportedState("Agree", false);
  const [isExpanded, setExpanded] = useReportedState("Shipping", false);
  return <div style={{ display: "grid", gap: 12, width: 400, margin: 20 }}>
    <TextField select label="Country" value={country} onChange={(event) => setCountry(event.target.value)}>{renderItems(countries)}</TextField>
    <TextField select label="Colors" slotProps={{ select: { multiple: true } }} value={selectedColors} onChange={(event) => setColors(event.target.value)}>{renderItems(colors)}</TextField>
    <Autocomplete options={countries} value={destination} onChange={(_, value) => setDestination(value)} renderInput={(props) => <TextField {...props} label="Destination" />} />
    <LocalizationProvider dateAdapter={AdapterDayjs}><DatePicker label="Due" value={date} onChange={setDate} /></LocalizationProvider>
    <Slider aria-label="Volume" value={volume} onChange={(_, value) => setVolume(value)} />
    <FormControlLabel label="Agree" control={<Checkbox checked={hasAgreed} onChange={(_, checked) => setAgreed(checked)} />} />
    <Accordion expanded={isExpanded} onChange={(_, expanded) => setExpanded(expanded)}>
      <AccordionSummary>Shipping</AccordionSummary><AccordionDetails>Two days</AccordionDetails>
    </Accordion>
  </div>;
}
renderPage(<Page />);
