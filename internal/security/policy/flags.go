package policy

import (
	"slices"

	"example.com/glass/capability"
)

// Flags are the command-line options for the policy. A flag's name is its json name with - for _.
type Flags struct {
	Preset            string   `json:"policy,omitempty" value:"NAME" help:"the preset: dev (default), ci, polite, hardened or untrusted-mcp"`
	Allow             []string `json:"policy_allow,omitempty" value:"CAPABILITY" help:"lift a denied capability"`
	AllowHost         []string `json:"policy_allow_host,omitempty" value:"HOST" help:"limit pages, and what they load, to these hosts"`
	AllowResourceHost []string `json:"policy_allow_resource_host,omitempty" value:"HOST" help:"admit a host for subresources only"`
	DenyHost          []string `json:"policy_deny_host,omitempty" value:"HOST" help:"never reach this host"`
	AllowPrivate      []string `json:"policy_allow_private,omitempty" value:"CIDR" help:"open a private address or range"`
	TrustProxy        bool     `json:"policy_trust_proxy,omitempty" help:"under a strict preset, let HTTPS_PROXY resolve names"`
	File              string   `json:"policy_file,omitempty" value:"FILE" help:"read rules from this file, and trust it"`
	Env               string   `json:"env,omitempty" value:"NAME" env:"GLASS_ENV" help:"apply the [env.NAME] section of the policy files"`
	Agent             string   `json:"agent,omitempty" value:"NAME" help:"apply the [agent.NAME] section of the policy files"`
	ReadOnly          bool     `json:"read_only,omitempty" help:"navigate, scroll and read, and nothing else"`
	Zones             bool     `json:"zones,omitempty" help:"ask before orange and red actions"`
	Force             bool     `json:"force,omitempty" help:"answer yes to questions; never lifts a denial"`
}

// compileSection converts the flags to the highest layer.
func (f Flags) compileSection() (*section, error) {
	on := func(set bool) *bool {
		if !set {
			return nil
		}
		return &set
	}
	s := &section{
		Preset: f.Preset, Allow: f.Allow, AllowHosts: f.AllowHost, AllowResourceHosts: f.AllowResourceHost,
		DenyHosts: f.DenyHost, AllowPrivate: f.AllowPrivate,
		TrustProxy: on(f.TrustProxy), ReadOnly: on(f.ReadOnly), Zones: on(f.Zones),
	}
	return s, s.compile()
}

// AllowsExplicitly reports whether --policy-allow names c.
func (f Flags) AllowsExplicitly(c capability.Capability) bool {
	s, err := f.compileSection()
	return err == nil && slices.Contains(s.allowedCapabilities, c)
}

// flagNameForKey returns the flag that corresponds to a key of a policy file.
func flagNameForKey(key string) string {
	return map[string]string{
		"preset": "--policy", "allow": "--policy-allow", "allow_hosts": "--policy-allow-host",
		"allow_resource_hosts": "--policy-allow-resource-host", "deny_hosts": "--policy-deny-host",
		"allow_private": "--policy-allow-private", "read_only": "--read-only", "zones": "--zones",
	}[key]
}
