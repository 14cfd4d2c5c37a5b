package snapshot

import (
	"strings"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/internal/base/sanitize"
	"example.com/glass/outline"
)

// inputEffects is what one document recorded about the input to it.
type inputEffects struct {
	injected.InputEffects
	documentNumber int
}

var selectionMessages = map[string]string{"selected": "text is selected", "cleared": "no text is selected any more", "caret": "the caret moved"}

// describeChange compares two outlines. Styles, the selection and scrolling are reported only if no line has changed.
func (r *Reader) describeChange(before, after *outline.Outline, effects []inputEffects) Change {
	change := Change{Diff: outline.Diff(before, after)}
	nodes := map[outline.Element]*outline.Node{}
	var focused [2]outline.Element
	for i, root := range []*outline.Node{before.Root, after.Root} {
		for n := range root.All() {
			if n.Ref != "" {
				nodes[n.Element] = n
			}
			if n.Has("focused") && n.Ref != "" {
				focused[i] = n.Element
			}
		}
	}
	label := func(documentNumber int, m injected.Match) string {
		key := outline.Element{Document: documentNumber, ID: m.ID}
		if n := nodes[key]; n != nil {
			return n.Label()
		}
		return (&outline.Node{Role: sanitize.Truncate(m.Tag, 40), Name: r.enforcer.Redact(sanitize.Line(m.Text))}).Label()
	}

	var target outline.Element
	var details []string
	for _, e := range effects {
		if e.Target != nil {
			target, change.Target = outline.Element{Document: e.documentNumber, ID: e.Target.ID}, label(e.documentNumber, *e.Target)
		}
		for _, style := range e.Styles {
			details = append(details, "style: "+label(e.documentNumber, style.Element)+" "+sanitize.Line(strings.Join(style.Changes, " ")))
		}
		if message := selectionMessages[e.Selection]; message != "" {
			details = append(details, "selection: "+message)
		}
		if e.HasScrolled {
			details = append(details, "scroll: the page or a part of it scrolled")
		}
	}
	if n := nodes[focused[1]]; focused[0] != focused[1] && n != nil && !isFocusImplied(n, focused[1] == target, change.Diff) {
		change.Effects = append(change.Effects, "focus: "+n.Label())
	} else if focused[0] != focused[1] && n == nil && change.Diff == "" {
		change.Effects = append(change.Effects, "focus: left "+nodes[focused[0]].Label())
	}
	if change.Diff == "" {
		change.Effects = append(change.Effects, details...)
	}
	return change
}

// isFocusImplied reports whether the move of the focus to n goes without saying: n
// has changed or, unless it now shows a caret and nothing else happened, has received the input.
func isFocusImplied(n *outline.Node, isTarget bool, diff string) bool {
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(line, "~ ") && strings.Contains(line, "["+n.Ref+"]") {
			return true
		}
	}
	return isTarget && (diff != "" || !n.IsField())
}
