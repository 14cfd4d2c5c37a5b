import { OTPInput, REGEXP_ONLY_DIGITS } from "input-otp";
import { renderPage, useReportedState } from "../react.js";

const renderSlots = ({ slots }) => slots.map(({ char }, index) => <div key={index} style={{ display: "inline-block", width: 30, height: 30, border: "1px solid" }}>{char}</div>);

function Page() {
  const [code, setCode] = useReportedState("Code", "");
  return <OTPInput aria-label="Code" maxLength={6} pattern={REGEXP_ONLY_DIGITS} value={code} onChange={setCode} render={renderSlots} />;
}
renderPage(<Page />);
