package policy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"example.com/glass/capability"
)

const (
	fileVersion = 1
	maxFileSize = 1 << 20
)

// document is the TOML schema of a policy file.
type document struct {
	Version int `toml:"version"`
	sectionConfig
	Env   map[string]sectionConfig `toml:"env,omitempty"`
	Agent map[string]sectionConfig `toml:"agent,omitempty"`
}

// sectionConfig holds the keys that the top of a file shares with its env and agent sections.
type sectionConfig struct {
	Preset             string       `toml:"preset,omitempty"`
	Allow              []string     `toml:"allow,omitempty"`
	AllowHosts         []string     `toml:"allow_hosts,omitempty"`
	AllowResourceHosts []string     `toml:"allow_resource_hosts,omitempty"`
	DenyHosts          []string     `toml:"deny_hosts,omitempty"`
	AllowPrivate       []string     `toml:"allow_private,omitempty"`
	TrustProxy         *bool        `toml:"trust_proxy,omitempty"`
	ReadOnly           *bool        `toml:"read_only,omitempty"`
	Zones              *bool        `toml:"zones,omitempty"`
	Force              string       `toml:"force,omitempty"`
	Hook               []string     `toml:"hook,omitempty"`
	Limits             limitsConfig `toml:"limits,omitempty"`
	Rules              []Rule       `toml:"rule,omitempty"`
}

// A file is a policy file, parsed and checked.
type file struct {
	path      string
	text      string
	isTrusted bool
	lineByKey map[string]int // by dotted key, with an index after "rule"

	topLevel   *section
	env, agent map[string]*section
}

func parseFile(path, text string) (*file, error) {
	var doc document
	err := toml.Unmarshal([]byte(text), &doc)
	switch {
	case doc.Version > fileVersion:
		return nil, fmt.Errorf("%s has version %d, and this glass reads version %d; upgrade glass", path, doc.Version, fileVersion)
	case err != nil:
		return nil, describeTOMLError(path, text, err)
	}
	f := &file{path: path, text: text, lineByKey: indexKeyLines(text), env: map[string]*section{}, agent: map[string]*section{}}
	f.topLevel = &section{sectionConfig: doc.sectionConfig, file: f}
	for name, w := range doc.Env {
		f.env[name] = &section{sectionConfig: w, file: f, prefix: "env." + name + "."}
	}
	for name, w := range doc.Agent {
		f.agent[name] = &section{sectionConfig: w, file: f, prefix: "agent." + name + "."}
	}
	errs := f.findUnknownKeys()
	if len(errs) > 0 {
		return nil, joinErrors(errs)
	}
	for _, s := range f.sections() {
		errs = append(errs, s.compile())
	}
	return f, joinErrors(append(errs, f.checkMisplacedRules()))
}

// checkMisplacedRules rejects a permissive top-level rule directly after an env or agent
// section, which it would appear to belong to. Rules written by `policy set` are exempt.
func (f *file) checkMisplacedRules() error {
	if len(f.env)+len(f.agent) == 0 {
		return nil
	}
	var precedingSection string
	for _, s := range parseStatements(f.text) {
		if !s.isHeader {
			continue
		}
		parts := strings.Split(s.key, ".")
		index, err := strconv.Atoi(parts[len(parts)-1])
		if parts[0] == "rule" && precedingSection != "" && err == nil && index < len(f.topLevel.Rules) {
			r := f.topLevel.Rules[index]
			if verdict, _ := parseVerdict(r.Verdict); verdict > capability.Deny && r.At == "" {
				return fmt.Errorf("%s: this [[rule]] follows [%s], but would apply globally; write [[%[2]s.rule]], or move it above every env and agent", f.locateKey(s.key), precedingSection)
			}
		}
		if precedingSection = ""; len(parts) > 1 && (parts[0] == "env" || parts[0] == "agent") {
			precedingSection = parts[0] + "." + parts[1]
		}
	}
	return nil
}

// sections lists every section, whether or not it is selected.
func (f *file) sections() []*section {
	all := []*section{f.topLevel}
	for _, named := range []map[string]*section{f.env, f.agent} {
		for _, name := range slices.Sorted(maps.Keys(named)) {
			all = append(all, named[name])
		}
	}
	return all
}

func describeTOMLError(path, text string, err error) error {
	decodeErr, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", path, err)
	}
	line, _ := decodeErr.Position()
	lines := strings.Split(text, "\n")
	message := strings.TrimPrefix(decodeErr.Error(), "toml: ")
	quoted := strings.TrimSpace(lines[min(line, len(lines))-1])
	switch {
	case strings.HasPrefix(message, "cannot ") && strings.Contains(message, "policy."):
		message = `the value has the wrong type (text is "quoted", a list is in ["brackets"], a rule starts with [[rule]] and has one value for each key)`
	case strings.Contains(message, "escape"):
		message = `a \ starts an escape within "double quotes"; put a Windows path in 'single quotes'`
	case strings.Contains(message, "U+00") && strings.ContainsAny(quoted, "“”‘’\u00a0"):
		message = `the line has curly quotes or a no-break space; retype them as " and a plain space`
	}
	return fmt.Errorf("%s:%d: %s, in %.80q", path, line, message, quoted)
}

// joinErrors joins the non-nil errors, truncating a long list.
func joinErrors(errs []error) error {
	const maxCount = 20
	if errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil }); len(errs) > maxCount {
		errs = append(errs[:maxCount], fmt.Errorf("and %d more", len(errs)-maxCount))
	}
	return errors.Join(errs...)
}

// A statement is a table header or a key with its value.
type statement struct {
	key        string // dotted and in lower case, with an index after "rule": env.ci.rule.0.verdict
	start, end int    // in the text; for a header, of its name
	isHeader   bool
}

// parseStatements returns the source positions in valid TOML, which decoding discards.
func parseStatements(text string) []statement {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var found []statement
	var table string
	entries := map[string]int{}
	for parser.NextExpression() {
		node := parser.Expression()
		var parts []string
		span := node.Raw
		for keys := node.Key(); keys.Next(); {
			parts = append(parts, strings.ToLower(string(keys.Node().Data)))
			if node.Kind != unstable.KeyValue {
				span = keys.Node().Raw
			}
		}
		key := strings.Join(parts, ".")
		switch node.Kind {
		case unstable.ArrayTable:
			entries[key]++
			key += "." + strconv.Itoa(entries[key]-1)
			table = key + "."
		case unstable.Table:
			table = key + "."
		default:
			key = table + key
		}
		found = append(found, statement{key, int(span.Offset), int(span.Offset + span.Length), node.Kind != unstable.KeyValue})
	}
	return found
}

func indexKeyLines(text string) map[string]int {
	lines := map[string]int{}
	line, offset := 1, 0
	for _, s := range parseStatements(text) {
		line, offset = line+strings.Count(text[offset:s.start], "\n"), s.start
		lines[s.key] = line
	}
	return lines
}

// locateKey returns FILE:LINE of key, or else of its nearest enclosing table.
func (f *file) locateKey(key string) string {
	for key = strings.ToLower(key); key != ""; key = key[:max(0, strings.LastIndex(key, "."))] {
		if line, ok := f.lineByKey[key]; ok {
			return f.path + ":" + strconv.Itoa(line)
		}
	}
	return f.path
}
