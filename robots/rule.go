package robots

import (
	"encoding/hex"
	"fmt"
	"strings"
)

type rule struct {
	allow    bool
	text     string // as written
	line     int
	segments []string // the normalized text between each *
	anchored bool     // ends in $
	length   int
}

func newRule(allow bool, text string, line int) rule {
	pattern, anchored := strings.CutSuffix(text, "$")
	r := rule{allow: allow, text: text, line: line, anchored: anchored, length: len(text) - len(pattern)}
	if !strings.HasPrefix(pattern, "/") && !strings.HasPrefix(pattern, "*") && !allow {
		pattern = "/" + pattern // "Disallow: private" would match nothing, which its author cannot have meant
	}
	inQuery := false
	for segment := range strings.SplitSeq(pattern, "*") {
		r.segments = append(r.segments, normalizeSegment(segment, &inQuery))
	}
	r.length += len(strings.Join(r.segments, "*"))
	return r
}

// matches matches each segment at its first index, which needs no backtracking.
func (r *rule) matches(target string) bool {
	rest, ok := strings.CutPrefix(target, r.segments[0])
	if !ok || len(r.segments) == 1 {
		return ok && (!r.anchored || rest == "")
	}
	last := len(r.segments) - 1
	for _, segment := range r.segments[1:last] {
		if _, rest, ok = strings.Cut(rest, segment); !ok {
			return false
		}
	}
	if r.anchored {
		return strings.HasSuffix(rest, r.segments[last])
	}
	return strings.Contains(rest, r.segments[last])
}

func normalize(target string) string { return normalizeSegment(target, new(bool)) }

// normalizeSegment returns the canonical form of text. Escapes are
// decoded, except those of delimiters: %2F in a path is not a slash.
func normalizeSegment(text string, inQuery *bool) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		c := text[i]
		*inQuery = *inQuery || c == '?'
		escaped := c == '%'
		if escaped && i+2 < len(text) {
			if decoded, err := hex.DecodeString(text[i+1 : i+3]); err == nil {
				c, i = decoded[0], i+2
			}
		}
		if escaped && (strings.IndexByte("%?&=", c) >= 0 || c == '/' && !*inQuery) {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}
