package policy

import (
	"encoding/json"
	"slices"
)

// exportedPolicy holds all inputs of a policy.
type exportedPolicy struct {
	Flags Flags          `json:"flags"`
	Files []exportedFile `json:"files,omitempty"`
}

type exportedFile struct {
	Path    string `json:"path"`
	Text    string `json:"text"`
	Trusted bool   `json:"trusted"`
}

// Export serializes the policy for [Import] and [Policy.Intersect], on any machine.
func (p *Policy) Export() json.RawMessage {
	s := exportedPolicy{Flags: p.flags}
	for _, f := range p.files {
		s.Files = append(s.Files, exportedFile{f.path, f.text, f.isTrusted})
	}
	exported, _ := json.Marshal(s) // It holds only strings and booleans.
	return exported
}

// Import rebuilds an exported policy, from the file contents at the time of export.
func Import(exported json.RawMessage) (*Policy, error) {
	var s exportedPolicy
	if err := json.Unmarshal(exported, &s); err != nil {
		return nil, err
	}
	var files []*file
	for _, entry := range s.Files {
		f, err := parseFile(entry.Path, entry.Text)
		if err != nil {
			return nil, err
		}
		f.isTrusted, files = entry.Trusted, append(files, f)
	}
	return buildPolicy(s.Flags, files)
}

// Intersect returns a policy that is as strict as both p and an exported one. The
// other can only tighten: it opens no path, and its hook never runs.
func (p *Policy) Intersect(exported json.RawMessage) (*Policy, error) {
	other, err := Import(exported)
	if err != nil {
		return nil, err
	}
	intersection := *p
	intersection.stacks = slices.Concat(p.stacks, other.stacks)
	intersection.Hosts = p.Hosts.Intersect(other.Hosts)
	intersection.intersectSettings(other.Preset, other.Limits, other.forceLevel)
	return &intersection, nil
}
