package action

import (
	"fmt"
	"slices"
	"strings"

	"example.com/glass/capability"
	"example.com/glass/internal/base/sanitize"
)

// describeWrite returns the lines that show what a write would send, and what caused it.
func describeWrite(r capability.Request, maxFieldCount int) []string {
	w := r.Write
	cause := strings.TrimSpace(r.Action + " " + w.Target)
	if w.Background {
		cause = "the page, in the background"
		if w.Target != "" {
			cause += "; the last input went to " + strings.TrimSuffix(w.Target, capability.EarlierInputSuffix)
		}
	}
	var lines []string
	for _, line := range [][2]string{{"  by:   ", cause}, {"  page: ", w.Title}, {"  send: ", r.Method + " " + r.URL}, {"  note: ", w.Reason}} {
		if line[1] != "" {
			lines = append(lines, line[0]+sanitize.Line(line[1]))
		}
	}
	lines = append(lines, capability.FormatFields("  | ", w.Fields, maxFieldCount)...)
	if w.Incomplete {
		lines = append(lines, "  a part of the body cannot be shown: it is a file, a stream, binary or too large")
	}
	return lines
}

// describeScopes returns the lines that say what an answer with the scope endpoint or load covers.
func describeScopes(q capability.Question) (lines []string) {
	for _, member := range append([]capability.Question{q}, q.Members...) {
		if w := member.Request.Write; w != nil && slices.Contains(q.Scopes, capability.PerEndpoint) {
			if line := "  endpoint: " + sanitize.Line(w.Endpoint.String()); !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	if slices.Contains(q.Scopes, capability.PerLoad) {
		lines = append(lines, "  load: also whatever else this page sends by itself, unseen, until the next input")
	}
	return lines
}

// describeMembers returns the lines for each write of a group.
func describeMembers(members []capability.Question) (lines []string) {
	const maxFieldCount = 20
	for i, member := range members {
		lines = append(lines, fmt.Sprintf("  request %d of %d, from %s:", i+1, len(members), sanitize.Line(member.Request.Origin)))
		for _, line := range describeWrite(member.Request, maxFieldCount) {
			lines = append(lines, "  "+line)
		}
	}
	return lines
}
