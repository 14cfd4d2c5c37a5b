package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"example.com/glass/capability"
	"example.com/glass/internal/base/statedir"
	"example.com/glass/internal/base/suggest"
	"example.com/glass/internal/base/textfile"
	"example.com/glass/preset"
)

const (
	homeFileName    = "policy.toml"
	projectFileName = "glass.toml"
)

// Load builds the policy for a command that runs in dir. Every error is a usage error.
func Load(flags Flags, dir string) (*Policy, error) {
	paths, err := listSearchPaths(dir)
	if err != nil {
		return nil, err
	}
	var named *file
	if flags.File != "" {
		if named, err = readFile(resolvePolicyPath(dir, flags.File)); err != nil {
			return nil, fmt.Errorf("--policy-file: %w", err)
		}
		// A failed `policy learn > FILE` leaves an empty file, which would mean the dev preset.
		if len(named.lineByKey) == 0 {
			return nil, fmt.Errorf("--policy-file: %s is empty; write a policy into it, or at least version = %d", named.path, fileVersion)
		}
		named.isTrusted = true
	}
	var files []*file
	for _, path := range paths {
		if named != nil && path == named.path {
			continue
		}
		f, err := readDiscoveredFile(path)
		if err != nil {
			return nil, err
		}
		if f != nil {
			files = append(files, f)
		}
	}
	if named != nil {
		files = append(files, named)
	}
	return buildPolicy(flags, files)
}

// listSearchPaths lists the paths of discovered files, lowest layer first.
// Every ancestor of dir is included, or an unsigned file could shadow a stricter one.
func listSearchPaths(dir string) ([]string, error) {
	var paths []string
	for dir = realPath(dir); ; dir = filepath.Dir(dir) {
		paths = append(paths, filepath.Join(dir, projectFileName))
		if dir == filepath.Dir(dir) {
			break
		}
	}
	homeDir, err := statedir.Dir()
	if err != nil {
		return nil, err
	}
	paths = append(paths, filepath.Join(realPath(homeDir), homeFileName))
	slices.Reverse(paths)
	return paths, nil
}

// resolvePolicyPath returns the canonical path under which a file is signed.
func resolvePolicyPath(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}

// realPath resolves the symlinks in the longest existing prefix of a path.
func realPath(dir string) string {
	dir, _ = filepath.Abs(dir)
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	if parent := filepath.Dir(dir); parent != dir {
		return filepath.Join(realPath(parent), filepath.Base(dir))
	}
	return dir
}

func readFile(path string) (*file, error) {
	text, err := textfile.ReadFile(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	return parseFile(path, text)
}

// readDiscoveredFile reads a file on the search path. It returns nil if there is none.
func readDiscoveredFile(path string) (*file, error) {
	signature, err := readSignature(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch isMissing := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR); {
	case isMissing && signature == nil:
		if to, err := os.Readlink(path); err == nil {
			return nil, fmt.Errorf("the policy %s is a link to %s, which is gone; restore that, or remove the link", path, to)
		}
		return nil, nil
	case isMissing:
		return nil, fmt.Errorf("the trusted policy %s is gone; restore it, or run `glass policy trust` to continue without it", path)
	case err == nil && !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file; remove it", path)
	}
	f, err := readFile(path)
	if err != nil || signature == nil {
		return f, err
	}
	if f.isTrusted, err = signature.verifyFile(f); err == nil && !f.isTrusted {
		err = fmt.Errorf("%s has changed since it was trusted; review it with `glass policy trust`", path)
	}
	return f, err
}

func buildPolicy(flags Flags, files []*file) (*Policy, error) {
	flagSection, err := flags.compileSection()
	if err = errors.Join(err, validateSectionNames(flags, files)); err != nil {
		return nil, err
	}
	stackWith := func(unsigned *file) *stack {
		selected := slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return !f.isTrusted && f != unsigned })
		return newStack(selected, flagSection, flags.Env, flags.Agent)
	}
	base := stackWith(nil)
	p := &Policy{
		Preset: base.preset, Hosts: base.hosts, Limits: base.limits,
		flags: flags, files: files, stacks: []*stack{base}, forceLevel: base.forceLevel,
	}
	for _, f := range files {
		if !f.isTrusted {
			p.addUnsignedFile(stackWith(f), f)
		}
	}
	if base.preset.Strict && !base.hosts.HasAllowList() && p.Hosts.HasAllowList() {
		return nil, fmt.Errorf("the preset %s needs a list of hosts, and an unsigned file cannot supply one; run `glass policy trust`, or pass --policy-allow-host", base.preset.Name)
	}
	p.warnIneffectiveFlags(flagSection)
	p.warnReplacedPreset(flagSection)
	return p, nil
}

// addUnsignedFile applies only those settings of an unsigned file that tighten p.
func (p *Policy) addUnsignedFile(s *stack, f *file) {
	p.stacks = append(p.stacks, s)
	for _, section := range s.sections() {
		if section.file == f && len(section.hosts.Allow) > 0 {
			s.hosts.Allow = section.hosts.Allow // without what the flags add
		}
	}
	if len(s.hosts.Deny) > len(p.stacks[0].hosts.Deny) || s.hosts.HasAllowList() || s.hosts.Strict {
		p.Hosts = p.Hosts.Intersect(s.hosts)
	}
	p.Hosts.TrustProxy = p.Hosts.TrustProxy && s.hosts.TrustProxy
	p.intersectSettings(s.preset, s.limits, s.forceLevel)
	if warning := p.formatIgnoredWarning(s, f); warning != "" {
		p.Warnings = append(p.Warnings, warning)
	}
}

// intersectSettings keeps the stricter of each preset option and limit.
func (p *Policy) intersectSettings(other preset.Preset, limits capability.Limits, force int) {
	previous := p.Preset
	if !previous.Strict && (other.Strict || previous.Name == preset.Dev.Name) {
		p.Preset = other
	}
	p.Preset.Polite, p.Preset.Files = previous.Polite || other.Polite, previous.Files && other.Files
	p.Limits, p.forceLevel = intersectLimits(p.Limits, limits), min(p.forceLevel, force)
}

// validateSectionNames rejects a mistyped --env or --agent, which would drop its restrictions.
func validateSectionNames(flags Flags, files []*file) error {
	var envs, agents []string
	for _, f := range files {
		envs, agents = slices.AppendSeq(envs, maps.Keys(f.env)), slices.AppendSeq(agents, maps.Keys(f.agent))
	}
	check := func(kind, name string, known []string) error {
		if name == "" || slices.Contains(known, name) {
			return nil
		}
		slices.Sort(known)
		return fmt.Errorf("no policy file has a section [%s.%s]: %w", kind, name, suggest.Unknown(kind, name, slices.Compact(known)))
	}
	return errors.Join(check("env", flags.Env, envs), check("agent", flags.Agent, agents))
}

// warnReplacedPreset warns when --policy drops the Strict or Polite option of a file's preset.
func (p *Policy) warnReplacedPreset(flagSection *section) {
	if flagSection.Preset == "" {
		return
	}
	for _, f := range p.files {
		without := newStack([]*file{f}, new(section), p.flags.Env, p.flags.Agent)
		if previous := without.preset; previous.Strict && !flagSection.preset.Strict || previous.Polite && !flagSection.preset.Polite {
			p.Warnings = append(p.Warnings, fmt.Sprintf("--policy %s replaces the preset %s of %s, and does not add to it", flagSection.preset.Name, previous.Name, f.path))
		}
	}
}

func (p *Policy) warnIneffectiveFlags(flagSection *section) {
	for _, c := range flagSection.allowedCapabilities {
		denies := func(r *rule) bool { return r.verdict == capability.Deny && r.matchesSubject(string(c)) }
		isOverridable := func(s *stack) bool { _, changed := s.preset.Allowing(c); return changed }
		enablesMCPTool := c == capability.RawCDP && p.Decide(capability.Request{Capability: c}).Verdict > capability.Deny
		if !enablesMCPTool && !slices.ContainsFunc(p.stacks, isOverridable) && !p.hasRule(denies) {
			verdict := p.Decide(capability.Request{Capability: c}).Verdict
			p.Warnings = append(p.Warnings, fmt.Sprintf("--policy-allow %s changes nothing: under %s it is %s", c, p.Preset.Name, verdict))
		}
	}
	if p.flags.Force && p.forceLevel == 0 {
		p.Warnings = append(p.Warnings, "--force changes nothing: this policy turns it off")
	}
}
