package audit

import (
	"bufio"
	"cmp"
	_ "embed"
	"fmt"
	"html"
	"io"

	"example.com/glass/capability"
	"example.com/glass/internal/base/sanitize"
)

//go:embed report.css
var stylesheet string

// WriteReport writes records, oldest first, as one HTML page that loads and runs
// nothing. summary describes the filter and the verification result.
//
// It avoids html/template, whose reflection keeps the linker from
// dropping unused methods anywhere in the binary. Text enters only through printf.
func WriteReport(w io.Writer, records []Record, summary string) error {
	out := bufio.NewWriter(w)
	printf := func(format string, texts ...string) {
		args := make([]any, len(texts))
		for i, text := range texts {
			args[i] = html.EscapeString(sanitize.Line(text))
		}
		fmt.Fprintf(out, format, args...)
	}
	fmt.Fprint(out, `<!doctype html><html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>glass audit report</title><style>`+stylesheet+"</style>\n")
	printf("<h1>glass audit report</h1><p>%s<p>%s\n", formatCounts(records), summary)
	for _, run := range groupByRun(records) {
		printf("<details open><summary><b>%s</b> <span>%s · %s</span></summary>\n", cmp.Or(run[0].Session, "outside sessions"), run[0].Time.Local().Format("2 Jan 2006 15:04 MST"), formatCounts(run))
		printf("<table><tr><th>time<th>event<th>what<th>where<th>outcome\n")
		for _, r := range run {
			printf("<tr class=\"%s\"><td>%s<td>%s<td>%s<td><bdi>%s</bdi><td>%s\n",
				rowClass(r.Event), r.Time.Local().Format("15:04:05.000"), string(r.Kind), formatSubject(r.Event), formatLocation(r.Event), formatOutcome(r.Event))
		}
		printf("</table></details>\n")
	}
	return out.Flush()
}

// groupByRun groups records by the run of a session, in order of first appearance.
func groupByRun(records []Record) (runs [][]Record) {
	index := map[[2]string]int{}
	for _, r := range records {
		key := [2]string{r.Session, r.Run}
		if _, ok := index[key]; !ok {
			index[key], runs = len(runs), append(runs, nil)
		}
		runs[index[key]] = append(runs[index[key]], r)
	}
	return runs
}

func formatCounts(records []Record) string {
	counts := map[capability.Kind]int{}
	for _, r := range records {
		counts[r.Kind]++
	}
	return fmt.Sprintf("calls: %d · questions: %d · denials: %d · blocked hosts: %d", counts[capability.KindCall],
		counts[capability.KindQuestion]+counts[capability.KindUnanswered], counts[capability.KindDenial], counts[capability.KindBlock])
}

func rowClass(e capability.Event) string {
	switch e.Kind {
	case capability.KindDenial, capability.KindBlock, capability.KindDrop:
		return "refused"
	case capability.KindQuestion, capability.KindUnanswered, capability.KindAnswer, capability.KindToken, capability.KindRevocation:
		return "person"
	case capability.KindCall:
		return "call"
	}
	return "plain"
}
