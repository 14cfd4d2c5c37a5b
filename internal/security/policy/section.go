package policy

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/suggest"
	"example.com/glass/preset"
)

// forceLevels are the values of the key "force", from strictest to most permissive.
var forceLevels = []string{"off", "ask-once", "on"}

// A section is the top of a file, one of its env or agent tables, or the flags.
type section struct {
	sectionConfig
	file   *file  // nil for the flags
	prefix string // of its keys: "env.ci."

	preset              preset.Preset
	allowedCapabilities []capability.Capability
	hosts               hostguard.Rules
	rules               []*rule
}

// locateKey returns the flag or the line that sets a key.
func (c *section) locateKey(key string) string {
	if c.file == nil {
		return flagNameForKey(key)
	}
	return c.file.locateKey(c.prefix + key)
}

// compile checks every value, and reports all that are invalid.
func (c *section) compile() error {
	var errs []error
	check := func(key string, err error) {
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", c.locateKey(key), err))
		}
	}
	var known bool
	if c.preset, known = preset.Lookup(c.Preset); !known && c.Preset != "" {
		check("preset", suggest.Unknown("preset", c.Preset, preset.Names()))
	}
	if c.Force = strings.ToLower(c.Force); c.Force != "" && !slices.Contains(forceLevels, c.Force) {
		check("force", suggest.Unknown("value", c.Force, forceLevels))
	}
	if c.file != nil && c.AllowHosts != nil && len(c.AllowHosts) == 0 {
		check("allow_hosts", errors.New(`an empty list is ambiguous; remove it for no limit, or write deny_hosts = ["*"]`))
	}
	check("limits", c.Limits.validate())
	check("allow", parseEach(c.Allow, parseCapability, &c.allowedCapabilities))
	check("allow_hosts", parseEach(c.AllowHosts, hostguard.ParsePattern, &c.hosts.Allow))
	check("allow_resource_hosts", parseEach(c.AllowResourceHosts, hostguard.ParsePattern, &c.hosts.Resource))
	check("deny_hosts", parseEach(c.DenyHosts, hostguard.ParsePattern, &c.hosts.Deny))
	check("allow_private", parseEach(c.AllowPrivate, hostguard.ParsePrivate, &c.hosts.Private))
	for i, w := range c.Rules {
		key := "rule." + strconv.Itoa(i)
		r, err := compileRule(w, filepath.Dir(c.file.path))
		if check(key, err); err == nil {
			r.source = c.locateKey(key)
			c.rules = append(c.rules, r)
		}
	}
	return joinErrors(errs)
}

func parseEach[T any](texts []string, parse func(string) (T, error), destination *[]T) error {
	for _, text := range texts {
		value, err := parse(text)
		if err != nil {
			return err
		}
		*destination = append(*destination, value)
	}
	return nil
}

func parseCapability(name string) (capability.Capability, error) {
	c, ok := capability.Lookup(name)
	if !ok {
		return "", suggest.Unknown("capability", name, capability.All())
	}
	return c, nil
}
