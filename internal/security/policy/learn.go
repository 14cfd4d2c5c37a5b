package policy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/preset"
)

// A Learner derives the strictest policy that allows the recorded events.
type Learner struct {
	pageHosts, hosts, privateAddresses, blockedHosts map[string]bool
	rules                                            map[string]Rule // by their String
	hasFilePage                                      bool            // a file: page was open
	hasCall                                          bool
}

// NewLearner returns a learner with no events.
func NewLearner() *Learner {
	// A replay starts with navigate, even if the session did not.
	l := &Learner{pageHosts: map[string]bool{}, hosts: map[string]bool{}, privateAddresses: map[string]bool{}, blockedHosts: map[string]bool{}, rules: map[string]Rule{}}
	l.addRule(Rule{Match: "navigate"})
	return l
}

func (l *Learner) addRule(r Rule) {
	r.Verdict = "allow"
	l.rules[r.String()] = r
}

// AddEvent adds one event. Denials are ignored.
func (l *Learner) AddEvent(e capability.Event) {
	switch e.Kind {
	case capability.KindCall:
		l.hasCall = true
		if _, isCapability := capability.Lookup(e.Action); !isCapability {
			l.addRule(Rule{Match: e.Action})
		}
		if e.Action == "click" { // An export replaces a click on a disclosure with one of these.
			l.addRule(Rule{Match: "expand"})
			l.addRule(Rule{Match: "collapse"})
		}
	case capability.KindUse:
		r := newRuleForEvent(e)
		if e.Endpoint == nil || len(e.Endpoint.GraphQL) == 0 {
			l.addRule(r)
			break
		}
		for _, r.GraphQL = range e.Endpoint.GraphQL {
			l.addRule(r)
		}
	case capability.KindPage:
		l.hasFilePage = l.hasFilePage || strings.HasPrefix(e.URL, "file:")
		if u, err := url.Parse(cmp.Or(e.URL, e.Origin)); err == nil && isHTTPURL(u.String()) {
			addHost(l.pageHosts, u.Host)
		}
	case capability.KindHost:
		if addHost(l.hosts, e.Host); !e.Resource {
			addHost(l.pageHosts, e.Host)
		}
		if e.Private != "" {
			l.privateAddresses[e.Private] = true
		}
	case capability.KindBlock:
		l.blockedHosts[e.Host] = true
	}
}

func isHTTPURL(rawURL string) bool {
	return strings.HasPrefix(rawURL, "http://") || strings.HasPrefix(rawURL, "https://")
}

// addHost keeps a port only if it is not 80 or 443. A page can name a host with a
// * in it, which must not become a wildcard.
func addHost(set map[string]bool, host string) {
	host = strings.TrimSuffix(strings.TrimSuffix(host, ":443"), ":80")
	if pattern, err := hostguard.ParsePattern(host); err == nil && !strings.Contains(host, "*") {
		set[pattern.String()] = true
	}
}

func newRuleForEvent(e capability.Event) Rule {
	r := Rule{Match: string(e.Capability)}
	if isHTTPURL(e.Origin) {
		r.Origin = e.Origin
	}
	switch {
	case e.Endpoint != nil:
		r.URL = strings.ReplaceAll(e.Endpoint.URL, "*", "%2A")
		r.Query, r.Body = toFieldPatterns(e.Endpoint.Query), toFieldPatterns(e.Endpoint.Body)
		r.Method, _ = parseMethod(e.Method) // an unknown method leaves Method unconstrained
	case e.Capability == capability.Submit && isHTTPURL(e.URL): // a record that predates endpoints
		r.URL = strings.ReplaceAll(e.URL, "*", "%2A")
		r.Method, _ = parseMethod(e.Method)
	case e.Capability == capability.Upload && e.Path != "":
		r.Path = quotePath(e.Path)
	}
	return r
}

// toFieldPatterns never returns nil, since an empty table excludes every routing parameter.
func toFieldPatterns(parameters map[string]string) fieldPatterns {
	patterns := fieldPatterns{}
	for name, value := range parameters {
		if patterns[name] = value; strings.HasPrefix(value, capability.FreeTextPrefix) {
			patterns[name] = "*"
		}
	}
	return patterns
}

// Policy returns the text of a policy file.
func (l *Learner) Policy() (string, error) {
	if !l.hasCall {
		return "", errors.New("no recorded action matches; `glass audit` lists sessions, and --session or --since chooses them")
	}
	doc := document{Version: fileVersion}
	doc.AllowHosts, doc.AllowPrivate = slices.Sorted(maps.Keys(l.pageHosts)), slices.Sorted(maps.Keys(l.privateAddresses))
	doc.AllowResourceHosts = slices.DeleteFunc(slices.Sorted(maps.Keys(l.hosts)), func(host string) bool {
		return l.pageHosts[host] || l.blockedHosts[(&url.URL{Host: host}).Hostname()]
	})
	if len(doc.AllowHosts) == 0 {
		doc.DenyHosts, doc.AllowResourceHosts = []string{"*"}, nil
	}
	doc.Rules = []Rule{{Match: "*", Verdict: "deny", Reason: "the recorded session did not do this"}}
	for _, key := range slices.Sorted(maps.Keys(l.rules)) {
		doc.Rules = append(doc.Rules, l.rules[key])
	}
	header := "# Learned from a recorded session. Read it, then run with --policy-file.\n"
	if doc.Preset = l.findStrictestPreset().Name; doc.Preset != preset.Hardened.Name {
		header += fmt.Sprintf("# The session did something that hardened cannot allow, so this starts from %s.\n", doc.Preset)
	}
	return header + encodeTOML(doc), nil
}

func (l *Learner) findStrictestPreset() preset.Preset {
	for _, p := range []preset.Preset{preset.Hardened, preset.CI} {
		isSufficient := !p.Strict || !l.hasFilePage && len(l.pageHosts) > 0
		for _, r := range l.rules {
			if c, ok := capability.Lookup(r.Match); ok && p.Decide(capability.Request{Capability: c}).Verdict == capability.Never {
				isSufficient = false
			}
		}
		if isSufficient {
			return p
		}
	}
	return preset.Dev
}
