package extract

import (
	"fmt"
	"regexp"
	"strings"
)

// CompileURLPattern compiles a pattern in the syntax of robots.txt, to match absolute URLs.
func CompileURLPattern(pattern string) (*regexp.Regexp, error) {
	if strings.ContainsAny(pattern, `^\|`) || strings.Contains(pattern, "/.*") {
		return nil, fmt.Errorf("the pattern %q looks like a regular expression; use * for any text, a leading / for the start of the path, and $ for the end", pattern)
	}
	body, isAnchored := strings.CutSuffix(strings.ToValidUTF8(pattern, "*"), "$")
	expression := strings.ReplaceAll(regexp.QuoteMeta(body), `\*`, ".*")
	if strings.HasPrefix(pattern, "/") {
		expression = "^[^/]*//[^/]*" + expression
	}
	if isAnchored {
		expression += "$"
	}
	return regexp.Compile(expression)
}
