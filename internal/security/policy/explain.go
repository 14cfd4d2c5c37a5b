package policy

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.com/glass/capability"
	"example.com/glass/internal/base/suggest"
)

// An Explanation is a decision and the layers that led to it, lowest first.
type Explanation struct {
	Request capability.Request
	capability.Decision
	Steps []Step
}

// Explain returns the decision that the gate enforces. For an action that has a
// capability's name, that is the capability's.
func (p *Policy) Explain(r capability.Request) Explanation {
	if c, ok := capability.Lookup(r.Action); ok && r.Capability == "" {
		r.Capability = c
	}
	return Explanation{r, p.Decide(r), findStrictestTrace(p.stacks, r)}
}

// A ListedRule is a rule in effect, with its source.
type ListedRule struct {
	Rule
	Source   string `json:"source"`
	Unsigned bool   `json:"unsigned,omitempty"` // so it can only tighten
}

// Rules lists the rules in effect, those of unsigned files last.
func (p *Policy) Rules() []ListedRule {
	var listed []ListedRule
	for i, s := range p.stacks {
		for _, section := range s.sections() {
			for _, r := range section.rules {
				if unsigned := !section.file.isTrusted; unsigned == (i > 0) {
					listed = append(listed, ListedRule{r.Rule, r.source, unsigned})
				}
			}
		}
	}
	return listed
}

// Settings are the effective non-rule settings.
type Settings struct {
	Zones    bool     `json:"zones"`
	ReadOnly bool     `json:"read_only"`
	Force    string   `json:"force"`
	Hook     []string `json:"hook,omitempty"`
}

// Settings returns the effective settings.
func (p *Policy) Settings() Settings {
	settings := Settings{Force: forceLevels[p.forceLevel]}
	for _, s := range p.stacks {
		settings.Zones, settings.ReadOnly = settings.Zones || s.zones, settings.ReadOnly || s.readOnlySource != ""
	}
	if hook := p.stacks[0].hook; hook != nil {
		settings.Hook = hook.Hook
	}
	return settings
}

// MatchNames returns the names that a rule's match would cover, or an error if there are none.
func MatchNames(match string, names []string) ([]string, error) {
	pattern := newGlob(normalizeName(match))
	found := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !pattern.matches(normalizeName(name)) })
	if len(found) == 0 {
		return nil, suggest.Unknown("action or capability", match, names)
	}
	return found, nil
}

// CheckNames reports every rule that can match nothing, in any section of any
// file. A mistyped deny would otherwise silently relax the policy.
func (p *Policy) CheckNames(actions []string) error {
	names := slices.Concat(actions, capability.Names())
	var errs []error
	for _, f := range p.files {
		for _, section := range f.sections() {
			for _, r := range section.rules {
				if err := r.checkMatchable(names); err != nil {
					errs = append(errs, fmt.Errorf("%s: the rule matches nothing: %w", r.source, err))
				}
			}
			for _, action := range slices.Sorted(maps.Keys(section.Limits.Rates)) {
				if !slices.Contains(actions, normalizeName(action)) {
					errs = append(errs, fmt.Errorf("%s: %w", section.locateKey("limits.rates"), suggest.Unknown("action", action, actions)))
				}
			}
		}
	}
	return joinErrors(errs)
}

func (r *rule) checkMatchable(names []string) error {
	matchesAny := func(subjects ...string) bool { return slices.ContainsFunc(subjects, r.matchesSubject) }
	switch {
	case !matchesAny(names...):
		return suggest.Unknown("action or capability", r.Match, names)
	case r.Method != "" && !matchesAny("submit"):
		return errors.New("only submit has a method")
	case r.urlPath != nil && !matchesAny("submit", "navigate"):
		return errors.New("only submit and navigate have a url; for anything else, use origin")
	case r.path != nil && !matchesAny("upload", "download", "screenshot", "pdf", "navigate"):
		return errors.New("only upload, download, screenshot, pdf and navigate have a path")
	case r.path != nil && r.verdict.Asks() && !matchesAny("upload", "download", "navigate"):
		return errors.New("the path of a screenshot or a PDF can be allowed or denied, but not asked about")
	case r.path != nil && (r.urlPath != nil || r.Method != ""):
		return errors.New("a request has a path or a url, never both; for the site, use origin")
	}
	return nil
}
