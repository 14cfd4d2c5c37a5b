// Package admin implements the operator's commands on the policy, the grants and the audit log.
package admin

import (
	"cmp"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/internal/base/suggest"
	"example.com/glass/internal/security/killswitch"
	"example.com/glass/internal/security/policy"
)

// A Query is a hypothetical request to explain.
type Query struct {
	Name   string `json:"name" arg:"required" value:"ACTION" help:"an action or a capability"`
	URL    string `json:"url,omitempty" arg:"optional" help:"the page, or the destination of a navigation or a submit"`
	Origin string `json:"origin,omitempty" help:"the page that a submit comes from (default: its destination)"`
	Method string `json:"method,omitempty" help:"the method of a submit (default POST)"`
	Path   string `json:"path,omitempty" value:"FILE" help:"the file of an upload"`
}

// A Decision is a decision with its remedies as command-line flags.
type Decision struct {
	capability.Decision
	Flags []string `json:"flags,omitempty"`
}

// NewDecision converts the remedies of d to flags.
func NewDecision(d capability.Decision) Decision {
	return Decision{d, cmdline.RemedyFlags(d.Remedies)}
}

// An Explanation is the strictest decision of its parts.
type Explanation struct {
	Decision
	Parts []Part `json:"parts"`
}

// A Part is the decision on one request, and that of each layer that matches it.
type Part struct {
	Request capability.Request `json:"request"`
	Decision
	Steps []Step `json:"steps"`
}

// A Step is the decision of one layer.
type Step struct {
	Layer string `json:"layer"`
	Decision
}

func explainRequest(p *policy.Policy, request capability.Request) Part {
	explanation := p.Explain(request)
	part := Part{Request: explanation.Request, Decision: NewDecision(explanation.Decision)}
	for _, step := range explanation.Steps {
		part.Steps = append(part.Steps, Step{step.Layer, NewDecision(step.Decision)})
	}
	return part
}

// Explain decides query under p, the host rules and the kill switch.
func Explain(p *policy.Policy, query Query) (Explanation, error) {
	names, err := policy.MatchNames(query.Name, listSubjects())
	if err != nil || len(names) > 1 {
		return Explanation{}, action.UsageError(suggest.Unknown("action or capability", query.Name, listSubjects()))
	}
	query.Name = names[0]
	request, err := query.buildRequest()
	if err != nil {
		return Explanation{}, action.UsageError(err)
	}
	parts := explainSubject(p, query.Name, request)
	addLayer := func(layer string, d Decision) {
		parts = append(parts, Part{Request: parts[0].Request, Decision: d, Steps: []Step{{Layer: layer, Decision: d}}})
	}
	if err := checkHost(p, query.URL); err != nil {
		addLayer("hosts", Decision{capability.Decision{Verdict: capability.Deny, Source: "host guard", Reason: err.Error()}, action.ClassifyError(err).Flags})
	}
	if killswitch.IsActive() {
		addLayer("panic", Decision{Verdict: capability.Deny, Source: "glass panic", Reason: "everything is denied until `glass resume`"})
	}
	return Explanation{findStrictest(parts), parts}, nil
}

// Decide returns p's decision for the action or capability called name.
func Decide(p *policy.Policy, name string, request capability.Request) Decision {
	return findStrictest(explainSubject(p, name, request))
}

// DecideMatches returns the decision for each name that pattern, MATCH[@ORIGIN], matches.
func DecideMatches(p *policy.Policy, pattern string) (map[string]Decision, error) {
	match, origin, _ := strings.Cut(pattern, "@")
	names, err := policy.MatchNames(match, listSubjects())
	if err != nil {
		return nil, action.UsageError(err)
	}
	request, err := Query{URL: instantiatePattern(origin)}.buildRequest()
	decisions := map[string]Decision{}
	for _, name := range names {
		decisions[name] = Decide(p, name, request)
	}
	return decisions, action.UsageError(err)
}

// ExplainRule decides a sample request that rule matches. It returns false if rule is too general to have one.
func ExplainRule(p *policy.Policy, rule policy.Rule) (name string, _ Part, ok bool) {
	names, _ := policy.MatchNames(rule.Match, listSubjects())
	if len(names) != 1 || strings.HasPrefix(rule.Path, "~") || rule.Origin == "*" {
		return "", Part{}, false
	}
	request, err := Query{names[0], instantiatePattern(rule.URL), instantiatePattern(rule.Origin), strings.Trim(rule.Method, "*"), rule.Path}.buildRequest()
	return names[0], explainSubject(p, names[0], request)[0], err == nil
}

// listSubjects returns the names that a rule can match.
func listSubjects() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(action.Names(), capability.Names()))))
}

// explainSubject explains an action and its required capability, or a capability alone.
func explainSubject(p *policy.Policy, name string, request capability.Request) []Part {
	a, err := action.Lookup(name)
	if err != nil {
		request.Capability, _ = capability.Lookup(name)
		return []Part{explainRequest(p, request)}
	}
	request.Action, request.Zone = a.Name, a.Zone
	parts := []Part{explainRequest(p, request)}
	if request.Capability = a.RequiredCapability; a.RequiredCapability != "" && string(a.RequiredCapability) != a.Name {
		parts = append(parts, explainRequest(p, request))
	}
	return parts
}

func findStrictest(parts []Part) Decision {
	return slices.MinFunc(parts, func(a, b Part) int { return cmp.Compare(a.Verdict, b.Verdict) }).Decision
}

func (q Query) buildRequest() (request capability.Request, err error) {
	if q.Path != "" {
		if request.Path, err = filepath.Abs(q.Path); err != nil {
			return request, err
		}
		if resolved, err := filepath.EvalSymlinks(request.Path); err == nil {
			request.Path = resolved
		}
	}
	if q.URL == "" && q.Origin == "" {
		return request, nil
	}
	destination, err := hostguard.ParseURL(cmp.Or(q.URL, q.Origin))
	if err != nil {
		return request, err
	}
	page, err := hostguard.ParseURL(cmp.Or(q.Origin, q.URL))
	if err != nil {
		return request, err
	}
	switch request.Origin = hostguard.Origin(page); q.Name {
	case string(capability.Submit):
		request.URL, request.Method = destination.String(), strings.ToUpper(cmp.Or(q.Method, http.MethodPost))
	case "navigate":
		request.URL = destination.String()
	}
	return request, nil
}

// checkHost applies the host rules to the name in rawURL, without a DNS lookup.
func checkHost(p *policy.Policy, rawURL string) error {
	if rawURL == "" {
		return nil
	}
	u, err := hostguard.ParseURL(rawURL)
	if err != nil {
		return err
	}
	guard, err := hostguard.New(hostguard.Config{Rules: p.Hosts})
	if err != nil {
		return err
	}
	guard.MarkCallerOpened(u)
	return guard.CheckPage(u)
}

// instantiatePattern returns a URL that a wildcard pattern matches.
func instantiatePattern(pattern string) string {
	return strings.ReplaceAll(strings.TrimPrefix(pattern, "*://"), "*.", "any.")
}
