package outline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"example.com/glass/internal/base/suggest"
)

// A Query selects nodes by role and name.
type Query struct {
	Role   string // any, if empty
	Name   string // any, if empty
	Fields bool   // match only labelable form controls
}

// ParseRole returns the canonical name of role, or an error if outlines do not use it.
func ParseRole(role string) (string, error) {
	role = strings.ToLower(role)
	if role == "image" {
		role = "img"
	}
	if kindOf(role) > textKind {
		return role, nil
	}
	common := strings.Fields("button link textbox searchbox combobox listbox checkbox radio switch slider spinbutton " +
		"option tab menuitem heading img list listitem table row cell dialog alert status main navigation form region")
	if closest := suggest.Closest(role, common); closest != "" {
		return "", fmt.Errorf("outlines have no role %q; did you mean %q?", role, closest)
	}
	return "", fmt.Errorf("outlines have no role %q; use the word that starts the element's line, such as button", role)
}

// Find returns the best matches, in document order: the first group of [Rank].
func Find(root *Node, q Query) []*Node {
	if groups := Rank(root, q); len(groups) > 0 {
		return groups[0]
	}
	return nil
}

// HasUniqueMatch reports whether q has exactly one match, which only a match in a modal could outrank.
func HasUniqueMatch(root *Node, q Query) bool {
	found := Find(root, q)
	if len(found) != 1 {
		return false
	}
	score := q.score(found[0], normalizeName(q.Name))
	return score == exactScore+controlScore || (score >= exactScore && q.Role != "")
}

// Rank returns all matches in groups of equal rank, best first. Matches in an open modal rank first,
// then exact names above partial ones, names above hints, and controls above other nodes.
// Matching ignores case and whitespace.
func Rank(root *Node, q Query) [][]*Node {
	queryName, modal := normalizeName(q.Name), root.findModal()
	var groups [2 * (exactScore + controlScore + 1)][]*Node
	var walk func(n *Node, offset int) (bestScore int)
	walk = func(n *Node, offset int) (bestScore int) {
		if n == modal {
			offset = len(groups) / 2
		}
		score := q.score(n, queryName)
		index := len(groups[offset+score])
		for _, children := range [...][]*Node{n.nameSources, n.Children} {
			for _, child := range children {
				bestScore = max(bestScore, walk(child, offset))
			}
		}
		// A clickable container matches whatever the controls in it match.
		isRedundant := q.Role == "" && bestScore >= score && (n.Role == "clickable" || n.Has("clickable"))
		if score > 0 && !isRedundant {
			groups[offset+score] = slices.Insert(groups[offset+score], index, n)
		}
		return max(bestScore, score)
	}
	walk(root, 0)
	slices.Reverse(groups[:])
	return slices.DeleteFunc(groups[:], func(group []*Node) bool { return len(group) == 0 })
}

// A node's score is that of its name plus that of its kind.
const (
	partialHintScore = 1
	partialScore     = 2
	aliasScore       = 5 // the whole hint, or the first line of visible text
	exactScore       = 6

	listenerScore = 1
	controlScore  = 2
)

// score is 0 for a node that does not match, and higher for a better match.
func (q Query) score(n *Node, queryName string) int {
	if !q.matchesRole(n) {
		return 0
	}
	if queryName == "" {
		return 1
	}
	name, score := normalizeName(q.effectiveName(n)), 0
	switch {
	case isExactName(name, queryName), n.accessibleName != "" && normalizeName(n.accessibleName) == queryName:
		score = exactScore
	case n.Hint != "" && isExactName(normalizeName(n.Hint), queryName):
		return aliasScore
	case n.IsControl() && !n.hasOnlyListener && isExactName(normalizeName(n.findFirstText()), queryName):
		return aliasScore
	case containsWords(name, queryName):
		score = partialScore
	case n.Hint != "" && containsWords(normalizeName(n.Hint), queryName):
		return partialHintScore
	default:
		return 0
	}
	switch {
	case !n.IsControl():
		return score
	case n.hasOnlyListener && q.Role == "":
		return score + listenerScore
	}
	return score + controlScore
}

// findFirstText returns the first line of visible text of n, such as a menu item without its shortcut, or "".
func (n *Node) findFirstText() string {
	for _, children := range [...][]*Node{n.nameSources, n.Children} {
		if len(children) > 0 && children[0].Role == "text" {
			return children[0].Text
		}
	}
	return ""
}

func isExactName(name, queryName string) bool {
	return name == queryName || strings.TrimRight(name, " :*") == queryName
}

// IsExactMatch reports whether the whole name of n is that of q.
func (q Query) IsExactMatch(n *Node) bool { return q.score(n, normalizeName(q.Name)) >= exactScore }

func (q Query) matchesRole(n *Node) bool {
	switch {
	case n.Element.ID == 0:
		return false
	case n.wrapperRole != "":
		return q.Role == n.Role && q.Role != n.wrapperRole
	case q.Fields:
		return kindOf(n.Role) == fieldKind || n.Role == "checkbox" || n.Role == "radio" || n.Role == "switch"
	}
	return q.Role == "" || q.Role == n.Role || q.Role == n.alternativeRole || (q.Role == "cell" && n.Role == "gridcell")
}

// effectiveName falls back to the content of an unnamed node if q has a role or n is a control.
func (q Query) effectiveName(n *Node) string {
	if n.Name == "" && (q.Role != "" || n.IsControl()) {
		return n.contentText(maxNameBytes)
	}
	return n.Name
}

func normalizeName(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) || strings.Contains(text, "  ") {
		text = strings.ReplaceAll(strings.ReplaceAll(norm.NFC.String(sanitizeLine(text)), "’", "'"), "…", "...")
	}
	return strings.ToLower(strings.TrimSpace(text))
}

// containsWords reports whether text contains words at word boundaries.
func containsWords(text, words string) bool {
	// Scripts from Thai onwards include those that put no space between words.
	inSameWord := func(a, b rune) bool {
		inWord := func(r rune) bool { return r < 0x0e00 && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
		return inWord(a) && inWord(b)
	}
	first, _ := utf8.DecodeRuneInString(words)
	last, _ := utf8.DecodeLastRuneInString(words)
	for from := 0; ; from++ {
		i := strings.Index(text[from:], words)
		if i < 0 {
			return false
		}
		from += i
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(words):])
		if !inSameWord(before, first) && !inSameWord(last, after) {
			return true
		}
	}
}

// Closest returns up to three suggestions for a query that has no match.
func Closest(root *Node, q Query) []*Node {
	const maxResults = 3
	var named, sameRole []*Node
	var names []string
	for n := range root.All() {
		if n.Element.ID != 0 && n.Name != "" {
			named, names = append(named, n), append(names, normalizeName(truncateText(n.Name, 100)))
		}
		if (q.Role != "" || q.Fields) && q.matchesRole(n) && len(sameRole) < maxResults {
			sameRole = append(sameRole, n)
		}
	}
	var closest []*Node
	for queryName := normalizeName(q.Name); queryName != "" && len(closest) < maxResults; {
		name := cmp.Or(suggest.Closest(queryName, names), findContaining(names, queryName))
		if name == "" {
			break
		}
		i := slices.Index(names, name)
		closest, names[i] = append(closest, named[i]), ""
	}
	if len(closest) == 0 {
		return sameRole
	}
	return closest
}

func findContaining(names []string, part string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, part) }); i >= 0 {
		return names[i]
	}
	return ""
}
