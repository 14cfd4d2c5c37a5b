package snapshot

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"example.com/glass/internal/base/sanitize"
	"example.com/glass/outline"
)

// A Target identifies an element. The zero Target means none, which readers take as the whole page.
type Target struct {
	source string
	ref    int
	query  outline.Query
	text   string
	css    string
	scope  *Target // the target is within an element that this matches
}

const (
	maxTargetLength = 4000
	maxScopeDepth   = 8
	// ScopeSeparator is between a scope and the target within it.
	ScopeSeparator = " >> "
)

// ParseTarget reads a ref ("e3"), "role=button;name=Continue", "label=Email",
// "text=Register", "css=#go", or plain words to match against accessible names.
// "SCOPE >> TARGET" is a target within another, which may be the text of a row or a list item.
func ParseTarget(source string) (target Target, err error) {
	if len(source) > maxTargetLength {
		return Target{}, fmt.Errorf("the target is longer than %d bytes; give a ref or a shorter name", maxTargetLength)
	}
	parts := splitScopes(source)
	if len(parts) > maxScopeDepth+1 {
		return Target{}, fmt.Errorf("the target has more than %d scopes", maxScopeDepth)
	}
	for _, part := range parts {
		inner, err := parseUnscopedTarget(part)
		if err != nil {
			return Target{}, err
		}
		target = inner.Within(target)
	}
	return target, nil
}

// splitScopes splits source at each ScopeSeparator that is not in a quoted name.
func splitScopes(source string) (parts []string) {
	for {
		from := 0
		if quoted := quotedPartPattern().FindStringSubmatchIndex(source); quoted != nil {
			from = quoted[3]
		}
		index := strings.Index(source[from:], ScopeSeparator)
		if index < 0 {
			return append(parts, source)
		}
		parts, source = append(parts, source[:from+index]), source[from+index+len(ScopeSeparator):]
	}
}

var quotedPartPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((?:[\w ;]+=)*\s*(?:"[^"]*"|'[^']*'))\s*(?:$|>> )`)
})

// Within returns t restricted to scope. The zero scope is the whole page.
func (t Target) Within(scope Target) Target {
	if scope.IsZero() {
		return t
	}
	t.source = scope.source + ScopeSeparator + t.source
	if t.scope != nil {
		scope = t.scope.Within(scope)
	}
	t.scope = &scope
	return t
}

func (t Target) withoutScope() Target {
	if t.scope != nil {
		t.source, t.scope = strings.TrimPrefix(t.source, t.scope.source+ScopeSeparator), nil
	}
	return t
}

// Split returns the scope of t, which may be the zero Target, and t without it.
func (t Target) Split() (scope, inner Target) {
	if t.scope != nil {
		scope = *t.scope
	}
	return scope, t.withoutScope()
}

func parseUnscopedTarget(source string) (Target, error) {
	source = strings.TrimSpace(source)
	t := Target{source: source}
	if unquote(source) == "" {
		return Target{}, errors.New("the target is empty; give a ref such as e3, or the element's name")
	}
	if t.ref = parseRef(source); t.ref > 0 {
		return t, nil
	}
	key, value, hasKey := cutKey(source)
	var err error
	switch {
	case !hasKey:
		t.query.Name = unquote(source)
	case unquote(value) == "":
		err = fmt.Errorf("nothing follows %s=", key)
	case key == "role":
		t.query, err = parseRole(value)
	case key == "name":
		t.query.Name = unquote(value)
	case key == "label":
		t.query = outline.Query{Name: unquote(value), Fields: true}
	case key == "text":
		t.text = unquote(value)
	case key == "css":
		t.css = value
	default:
		err = errors.New("glass has no such kind of target; use a ref, role=, label=, text= or css=")
	}
	if err != nil {
		return Target{}, fmt.Errorf("bad target %q: %w", sanitize.Truncate(source, 80), err)
	}
	return t, nil
}

// String returns the source of the target.
func (t Target) String() string { return t.source }

// IsZero reports whether t names no element.
func (t Target) IsZero() bool { return t.source == "" }

// parseRef also takes a ref as it is copied from an outline, or as other tools write it. It returns 0 for anything else.
func parseRef(source string) int {
	digits, ok := strings.CutPrefix(strings.TrimPrefix(strings.Trim(source, "[]()@"), "ref="), "e")
	number, err := strconv.ParseUint(digits, 10, 31)
	if !ok || err != nil {
		return 0
	}
	return int(number)
}

// cutKey splits "key=value". Any other "=" is just part of a name.
func cutKey(source string) (key, value string, ok bool) {
	key, value, ok = strings.Cut(source, "=")
	switch key = strings.ToLower(strings.TrimSpace(key)); key {
	case "role", "name", "label", "text", "css", "ref", "xpath":
		return key, strings.TrimSpace(value), ok
	}
	return "", "", false
}

func parseRole(value string) (q outline.Query, err error) {
	role, rest, _ := strings.Cut(value, ";")
	if q.Role, err = outline.ParseRole(unquote(role)); err != nil || strings.TrimSpace(rest) == "" {
		return q, err
	}
	key, name, _ := cutKey(rest)
	if q.Name = unquote(name); key != "name" || q.Name == "" {
		return q, errors.New("only a name can follow a role, as in role=button;name=Continue")
	}
	return q, nil
}

func unquote(text string) string {
	text = strings.TrimSpace(text)
	if n := len(text); n >= 2 && (text[0] == '"' || text[0] == '\'') && strings.IndexByte(text[1:], text[0]) == n-2 {
		return strings.TrimSpace(text[1 : n-1])
	}
	return text
}

// MustTarget is [ParseTarget] for a constant. It panics if that is malformed.
func MustTarget(source string) Target {
	target, err := ParseTarget(source)
	if err != nil {
		panic(err)
	}
	return target
}

// IsRef reports whether t or its scope is a ref, which means nothing in another browser.
func (t Target) IsRef() bool { return t.ref > 0 || (t.scope != nil && t.scope.IsRef()) }

// NewRoleTarget returns the target for a role and an accessible name.
func NewRoleTarget(role, name string) Target {
	return Target{source: "role=" + role + ";name=" + name, query: outline.Query{Role: role, Name: name}}
}

func (t Target) isPlainName() bool {
	return t.query.Name != "" && t.query == outline.Query{Name: unquote(t.withoutScope().source)}
}

func (t Target) quote() string { return fmt.Sprintf("%q", sanitize.Truncate(t.source, 120)) }
