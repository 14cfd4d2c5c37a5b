package policy

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"example.com/glass/capability"
	"example.com/glass/internal/base/fileio"
	"example.com/glass/preset"
)

// An Edit is one rule, ready to be written into a file.
type Edit struct {
	Path string
	// Relaxations lists what the operator must approve before Apply. It is empty if the edit only tightens.
	Relaxations []string
	Verdict     capability.Verdict

	originalContent []byte
	editedFile      *file
	shouldSign      bool
}

// Set prepares to write a rule at the top level of the file at path. A rule with
// the same conditions is updated in place; all other lines are preserved.
func (p *Policy) Set(path string, w Rule, actions []string) (*Edit, error) {
	r, err := compileRule(w, filepath.Dir(path))
	if err == nil {
		err = r.checkMatchable(slices.Concat(actions, capability.Names()))
	}
	if err != nil {
		return nil, err
	}
	current := &file{path: path, text: fmt.Sprintf("version = %d\n", fileVersion), topLevel: new(section)}
	if i := slices.IndexFunc(p.files, func(f *file) bool { return f.path == path }); i >= 0 {
		current = p.files[i]
	}
	e := &Edit{Path: path, Verdict: r.verdict}
	if e.originalContent, err = os.ReadFile(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	existingIndex := slices.IndexFunc(current.topLevel.rules, func(old *rule) bool {
		return normalizeName(old.Match) == normalizeName(r.Match) && strings.EqualFold(old.Origin, r.Origin) && old.Method == r.Method && old.URL == r.URL && old.Path == r.Path &&
			!old.hasContentConditions()
	})
	if e.editedFile, err = parseFile(path, upsertRule(current.text, existingIndex, w)); err != nil || !e.editedFile.containsRule(w) {
		return nil, fmt.Errorf("%s does not write its rules as [[rule]] tables, so add this rule manually", path)
	}

	named := p.flags.File != ""
	if existingIndex >= 0 && r.verdict > current.topLevel.rules[existingIndex].verdict || p.isRelaxedBy(r, current.isTrusted) {
		e.Relaxations = []string{w.String()}
		if all := newReview(e.editedFile).Relaxations; !current.isTrusted && len(all) > 0 {
			e.Relaxations = all // a first signature covers the whole file
		}
	}
	signature, err := readSignature(path)
	if e.shouldSign = !named && (current.isTrusted || len(e.Relaxations) > 0); named && signature != nil {
		e.shouldSign, err = signature.verifyFile(current)
	}
	return e, err
}

// isRelaxedBy reports whether a new rule may relax this policy. In a file that
// is trusted, the rule also applies under every other preset.
func (p *Policy) isRelaxedBy(r *rule, trusted bool) bool {
	stacks := slices.Clone(p.stacks)
	if trusted {
		for _, other := range preset.All() {
			s := *p.stacks[0]
			s.preset, s.zones = other, true
			stacks = append(stacks, &s)
		}
	}
	return slices.ContainsFunc(stacks, r.canRelax)
}

func (f *file) containsRule(w Rule) bool {
	return slices.ContainsFunc(f.topLevel.Rules, func(r Rule) bool { return r.Verdict == w.Verdict && r.Reason == w.Reason && r.At == w.At })
}

// upsertRule appends a rule to a file's text, or rewrites the outcome of the rule at index.
func upsertRule(text string, index int, w Rule) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	if index < 0 {
		return text + "\n[[rule]]\n" + encodeTOML(w)
	}
	prefix := "rule." + strconv.Itoa(index) + "."
	for _, pair := range [][2]string{{"verdict", w.Verdict}, {"grace", w.Grace}, {"reason", w.Reason}, {"by", w.By}, {"at", w.At}} {
		ownEntries := slices.DeleteFunc(parseStatements(text), func(s statement) bool { return !strings.HasPrefix(s.key, prefix) })
		line := ""
		if pair[1] != "" {
			line = strings.TrimSuffix(encodeTOML(map[string]string{pair[0]: pair[1]}), "\n")
		}
		if i := slices.IndexFunc(ownEntries, func(s statement) bool { return s.key == prefix+pair[0] }); i >= 0 {
			text = text[:ownEntries[i].start] + line + text[ownEntries[i].end:]
		} else if len(ownEntries) > 0 && line != "" {
			end := ownEntries[len(ownEntries)-1].end
			end += strings.Index(text[end:], "\n")
			text = text[:end] + "\n" + line + text[end:]
		}
	}
	return text
}

func encodeTOML[T Rule | document | map[string]string](value T) string {
	text, _ := toml.Marshal(value) // these types always encode
	return string(text)
}

// Apply writes the file, and signs it if it was trusted or now relaxes.
func (e *Edit) Apply() error {
	current, err := os.ReadFile(e.Path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case !bytes.Equal(current, e.originalContent):
		return fmt.Errorf("%s was modified concurrently, and was not written; run the command again", e.Path)
	}
	text := e.editedFile.text
	if bytes.Contains(bytes.ReplaceAll(current, []byte{0}, nil), []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if bytes.HasPrefix(current, []byte("\uFEFF")) {
		text = "\uFEFF" + text
	}
	if err := os.MkdirAll(filepath.Dir(e.Path), 0o700); err != nil {
		return err
	}
	if err := fileio.Replace(e.Path, []byte(text), 0o600); err != nil || !e.shouldSign {
		return err
	}
	return signFile(e.editedFile)
}
