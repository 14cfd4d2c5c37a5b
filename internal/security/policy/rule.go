package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/glass/capability"
	"example.com/glass/internal/base/suggest"
)

// A Rule is a [[rule]] table. All of its conditions must match.
type Rule struct {
	Match   string        `toml:"match" json:"match"`
	Origin  string        `toml:"origin,omitempty" json:"origin,omitempty"`
	Method  string        `toml:"method,omitempty" json:"method,omitempty"`
	URL     string        `toml:"url,omitempty" json:"url,omitempty"`
	Query   fieldPatterns `toml:"query,inline,omitzero" json:"query,omitzero"`
	Body    fieldPatterns `toml:"body,inline,omitzero" json:"body,omitzero"`
	GraphQL string        `toml:"graphql,omitempty" json:"graphql,omitempty"`
	Path    string        `toml:"path,omitempty" json:"path,omitempty"`
	Verdict string        `toml:"verdict" json:"verdict"`
	Grace   string        `toml:"grace,omitempty" json:"grace,omitempty"`
	Reason  string        `toml:"reason,omitempty" json:"reason,omitempty"`
	By      string        `toml:"by,omitempty" json:"by,omitempty"`
	At      string        `toml:"at,omitempty" json:"at,omitempty"`
}

func (r Rule) String() string {
	parts := []string{r.Match}
	for _, c := range [][2]string{{" on ", r.Origin}, {" by ", r.Method}, {" to ", r.URL}, {" of ", r.Path}, {" for graphql ", r.GraphQL}} {
		if c[1] != "" {
			parts = append(parts, c[0], c[1])
		}
	}
	if r.Query != nil {
		parts = append(parts, " with query ", r.Query.String())
	}
	if r.Body != nil {
		parts = append(parts, " with body ", r.Body.String())
	}
	return strings.Join(parts, "") + ": " + r.Verdict
}

// A rule is a compiled Rule.
type rule struct {
	Rule
	source string
	name   glob
	origin *sitePattern
	// destination and urlPath are the host and the path of url.
	destination   *sitePattern
	urlPath, path pathPattern
	verdict       capability.Verdict
	grace         time.Duration
	// siteSpecificity ranks the host pattern of origin or url.
	siteSpecificity int
}

// isMoreSpecificThan reports whether r is narrower than other in some respect, and wider in none.
func (r *rule) isMoreSpecificThan(other *rule) bool {
	isNarrower, isWider := false, false
	compareDimension := func(within, covers bool) { isNarrower, isWider = isNarrower || !covers, isWider || !within }
	compareDimension(other.name.matches(r.name.sample()), r.name.matches(other.name.sample()))
	compareDimension(r.siteSpecificity >= other.siteSpecificity, r.siteSpecificity <= other.siteSpecificity)
	compareDimension(other.Method == "" || r.Method != "", r.Method == "" || other.Method != "")
	compareDimension(comparePaths(r.urlPath, other.urlPath))
	compareDimension(comparePaths(r.path, other.path))
	compareDimension(r.Query.isWithin(other.Query), other.Query.isWithin(r.Query))
	compareDimension(r.Body.isWithin(other.Body), other.Body.isWithin(r.Body))
	operation, otherOperation := newGlob(r.GraphQL), newGlob(other.GraphQL)
	compareDimension(other.GraphQL == "" || r.GraphQL != "" && otherOperation.matches(operation.sample()),
		r.GraphQL == "" || other.GraphQL != "" && operation.matches(otherOperation.sample()))
	return isNarrower && !isWider
}

// compileRule validates and compiles w. Its path is relative to dir.
func compileRule(w Rule, dir string) (r *rule, err error) {
	if strings.TrimSpace(w.Match) == "" {
		return nil, errors.New(`a rule needs match = "ACTION or CAPABILITY"`)
	}
	r = &rule{Rule: w, name: newGlob(normalizeName(w.Match))}
	if (w.Body != nil || w.GraphQL != "") && !r.matchesSubject(string(capability.Submit)) {
		return nil, fmt.Errorf(`body and graphql apply only to match = "submit", not to %q`, w.Match)
	}
	var errs [6]error
	r.Method, errs[5] = parseMethod(w.Method)
	r.verdict, errs[0] = parseVerdict(w.Verdict)
	r.origin, errs[1] = parseSite(w.Origin)
	r.destination, r.urlPath, errs[2] = parseURLPattern(w.URL)
	r.path, errs[3] = parseFilePattern(w.Path, dir)
	r.grace, errs[4] = r.parseGrace()
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	r.siteSpecificity = max(r.origin.specificity(), r.destination.specificity())
	return r, nil
}

// parseMethod rejects a method that no submit has, since the rule would never match.
func parseMethod(text string) (string, error) {
	writeMethods := strings.Fields("POST PUT PATCH DELETE WEBSOCKET GET HEAD OPTIONS QUERY SEARCH REPORT PROPFIND PROPPATCH MKCOL COPY MOVE LOCK UNLOCK")
	switch method := strings.ToUpper(strings.TrimSpace(text)); {
	case method == "" || method == "*":
		return "", nil
	case slices.Contains(writeMethods, method):
		return method, nil
	case strings.ContainsAny(method, ",|/ "):
		return "", fmt.Errorf("method %q names several; write a rule for each, or leave it out for all", text)
	}
	return "", suggest.Unknown("method", text, writeMethods)
}

func (r *rule) parseGrace() (time.Duration, error) {
	if r.Grace == "" {
		return 0, nil
	}
	grace, err := time.ParseDuration(r.Grace)
	switch {
	case err != nil || grace < 0:
		return 0, fmt.Errorf("grace %q is not a duration; write it like 30s or 5m", r.Grace)
	case r.verdict != capability.Ask:
		return 0, errors.New(`grace goes with verdict = "ask" only`)
	case r.name.isLiteral() && (r.matchesSubject(string(capability.Evaluate)) || r.matchesSubject(string(capability.Upload))):
		return 0, errors.New("evaluate and upload cannot have a grace period: each script and file needs its own approval")
	}
	return grace, nil
}

// parseVerdict parses a verdict or a zone's colour.
func parseVerdict(text string) (capability.Verdict, error) {
	name := []byte(normalizeName(text))
	var verdict capability.Verdict
	var zone capability.Zone
	switch {
	case verdict.UnmarshalText(name) == nil:
		return verdict, nil
	case zone.UnmarshalText(name) == nil:
		return zone.Verdict(), nil
	}
	return 0, suggest.Unknown("verdict", text, strings.Fields("allow ask-once ask deny never green yellow orange red black"))
}

// normalizeName returns name in lower case with - for _, since actions, tools and capabilities differ in spelling.
func normalizeName(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-")
}

func (r *rule) matchesSubject(subject string) bool { return r.name.matches(normalizeName(subject)) }

func (r *rule) matches(t *parsedRequest) bool {
	// A wildcard does not match close, or a session that denies everything could not end.
	return r.name.matches(t.name) && (t.name != "close" || r.name.isLiteral()) &&
		r.matchesMethod(t) &&
		(r.path == nil || r.path.matches(t.file, t.mode)) &&
		(r.urlPath == nil || r.destination.matches(t.url) && r.urlPath.matches(t.urlPath, t.mode)) &&
		(r.origin == nil || r.origin.matches(t.origin)) &&
		r.matchesContent(t)
}

func (r *rule) decision() capability.Decision {
	return capability.Decision{Verdict: r.verdict, Reason: r.Reason, Source: r.source, Grace: r.grace}
}

// selectRule returns the strictest of the most specific matching rules.
func selectRule(rules []*rule) *rule {
	slices.SortStableFunc(rules, func(a, b *rule) int {
		return cmp.Or(cmp.Compare(a.verdict, b.verdict), cmp.Compare(a.grace, b.grace))
	})
	var narrower *rule // tried first, since one rule is usually more specific than all others
	for _, r := range rules {
		if narrower != nil && narrower.isMoreSpecificThan(r) {
			continue
		}
		i := slices.IndexFunc(rules, func(other *rule) bool { return other != r && other.isMoreSpecificThan(r) })
		if i < 0 {
			return r
		}
		narrower = rules[i]
	}
	if len(rules) == 0 {
		return nil
	}
	return rules[0] // the two match modes disagree about which is narrower
}
