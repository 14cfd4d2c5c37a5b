package policy

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Remove prepares to delete the top-level rule that selector names from the file at path. Its Method, URL
// and Path are needed only to choose among several rules. All other lines are preserved.
func (p *Policy) Remove(path string, selector Rule) (_ *Edit, removed Rule, err error) {
	fileIndex := slices.IndexFunc(p.files, func(f *file) bool { return f.path == path })
	if fileIndex < 0 {
		return nil, removed, fmt.Errorf("%s does not exist, so it has no rule to reset", path)
	}
	current := p.files[fileIndex]
	index, err := current.findRuleIndex(selector)
	if err != nil {
		return nil, removed, err
	}
	e := &Edit{Path: path}
	if e.originalContent, err = os.ReadFile(path); err != nil {
		return nil, removed, err
	}
	if e.editedFile, err = parseFile(path, deleteRule(current.text, index)); err != nil || len(e.editedFile.topLevel.rules) != len(current.topLevel.rules)-1 {
		return nil, removed, fmt.Errorf("%s does not write its rules as [[rule]] tables, so remove this rule manually", path)
	}
	// Only a file whose signature is valid now is signed again.
	signature, err := readSignature(path)
	if signature != nil {
		e.shouldSign, err = signature.verifyFile(current)
	}
	return e, current.topLevel.rules[index].Rule, err
}

// findRuleIndex returns the index of the one top-level rule that selector names.
func (f *file) findRuleIndex(selector Rule) (int, error) {
	var all, candidates []string
	var partialIndexes, exactIndexes []int
	matches := func(value, expected string) bool { return expected == "" || strings.EqualFold(value, expected) }
	for i, r := range f.topLevel.rules {
		all = append(all, r.String())
		if normalizeName(r.Match) != normalizeName(selector.Match) || !strings.EqualFold(r.Origin, selector.Origin) ||
			!matches(r.Method, selector.Method) || !matches(r.URL, selector.URL) || !matches(r.Path, selector.Path) {
			continue
		}
		partialIndexes, candidates = append(partialIndexes, i), append(candidates, r.String())
		if strings.EqualFold(r.Method, selector.Method) && r.URL == selector.URL && r.Path == selector.Path {
			exactIndexes = append(exactIndexes, i)
		}
	}
	switch {
	case len(exactIndexes) == 1:
		return exactIndexes[0], nil
	case len(partialIndexes) == 1:
		return partialIndexes[0], nil
	case len(partialIndexes) > 1:
		return 0, fmt.Errorf("%d rules of %s match; choose one by its method, URL or path, or edit the file:\n  %s", len(candidates), f.path, strings.Join(candidates, "\n  "))
	case len(all) == 0:
		return 0, fmt.Errorf("%s has no top-level rules", f.path)
	}
	return 0, fmt.Errorf("no top-level rule of %s matches; its rules are:\n  %s", f.path, strings.Join(all, "\n  "))
}

// deleteRule removes the lines from the header of the rule at index to its last key, and one blank line before them.
func deleteRule(text string, index int) string {
	key := "rule." + strconv.Itoa(index)
	statements := parseStatements(text)
	first := slices.IndexFunc(statements, func(s statement) bool { return s.key == key })
	if first < 0 {
		return text
	}
	end := statements[first].end
	for _, s := range statements[first+1:] {
		// The header of a subtable, such as [rule.query], has no index.
		if !strings.HasPrefix(s.key, "rule.") || s.key == "rule."+strconv.Itoa(index+1) {
			break
		}
		end = s.end
	}
	before := text[:strings.LastIndex(text[:statements[first].start], "\n")+1]
	if strings.HasSuffix(before, "\n\n") {
		before = strings.TrimSuffix(before, "\n")
	}
	_, after, _ := strings.Cut(text[end:], "\n")
	return before + after
}
