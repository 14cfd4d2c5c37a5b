package script

import (
	"encoding/xml"
	"fmt"
	"strings"
	"time"

	"example.com/glass/internal/action"
	"example.com/glass/internal/base/sanitize"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Line    int           `xml:"line,attr,omitempty"`
	Time    string        `xml:"time,attr"`
	Failure *junitFailure `xml:"failure"`
	Error   *junitFailure `xml:"error"`
	Skipped *struct{}     `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns the report as JUnit XML, with one test case for each step. It applies redact
// before XML escaping and truncation, after which a value would no longer match.
func (r Report) JUnit(redact func(string) string) []byte {
	formatSeconds := func(d time.Duration) string { return fmt.Sprintf("%.6f", d.Seconds()) }
	newFailure := func(f *action.Failure, details string) *junitFailure {
		message := redact(f.Message)
		firstLine, _, _ := strings.Cut(message, "\n")
		return &junitFailure{firstLine, strings.TrimSpace(message + "\n\n" + redact(details))}
	}
	name := redact(r.Script.Name)
	suite := junitSuite{Name: name}
	if r.StartFailure != nil {
		suite.Errors++
		suite.Cases = append(suite.Cases, junitCase{Name: "start", Class: name, File: name, Time: formatSeconds(0), Error: newFailure(r.StartFailure, "")})
	}
	var total time.Duration
	for i, step := range r.Script.Steps {
		c := junitCase{Name: fmt.Sprintf("line %d: %s", step.Line, sanitize.Truncate(redact(step.Source), 200)), Class: name, File: name, Line: step.Line, Time: formatSeconds(0)}
		if i >= len(r.Outcomes) || r.Outcomes[i].SkipReason != "" {
			suite.Skipped++
			c.Skipped = &struct{}{}
		} else if c.Time, total = formatSeconds(r.Outcomes[i].Duration), total+r.Outcomes[i].Duration; r.Outcomes[i].Failure != nil {
			suite.Failures++
			c.Failure = newFailure(r.Outcomes[i].Failure, r.Artifacts.Outline)
			if r.Artifacts.Screenshot != "" {
				c.Output = "[[ATTACHMENT|" + redact(r.Artifacts.Screenshot) + "]]" // Jenkins and GitLab show it.
			}
		}
		suite.Cases = append(suite.Cases, c)
	}
	suite.Tests, suite.Time = len(suite.Cases), formatSeconds(total)
	encoded, _ := xml.MarshalIndent(struct { // It holds only strings and numbers.
		XMLName struct{}   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, encoded)
}
