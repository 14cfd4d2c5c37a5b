package outline

import (
	"cmp"
	"slices"
	"strings"
)

// An element with more controls or content than this has a listener for the events of its descendants.
const (
	maxListenerControls = 4
	maxListenerBytes    = 600
)

// A contentSummary describes the descendants of a node, without the content of its controls.
type contentSummary struct {
	controls []*Node
	hasText  bool // other than the label of a control
	hasImage bool
}

func (s *contentSummary) add(nodes []*Node) {
	for _, n := range nodes {
		if len(s.controls) > maxListenerControls && s.hasText {
			return
		}
		if n.IsControl() {
			s.controls = append(s.controls, n)
			continue
		}
		s.hasText = s.hasText || (n.labelFor == 0 && strings.TrimSpace(n.Text) != "")
		s.hasImage = s.hasImage || n.Role == "img"
		s.add(n.Children)
	}
}

// mergeWrapper leaves one ref for a wrapper and its control, and none for a container that delegates
// events. It reports whether the node is to be replaced by its children.
func (n *Node) mergeWrapper() (isRemoved bool) {
	var content contentSummary
	content.add(n.Children)
	isGeneric := n.Role == "clickable" || n.Has("clickable")
	switch {
	case !isGeneric:
		n.absorbControl(content)
	case n.wrapsControl(content), n.Role == "clickable" && n.groupsControls(content), n.hasOnlyListener && n.Role != "row" && n.delegatesEvents(content):
		n.removeState("clickable")
		return n.Role == "clickable"
	case n.Role == "listitem":
		n.removeState("clickable")
		n.Role, n.alternativeRole = "clickable", n.Role
	}
	return false
}

// wrapsControl reports whether n adds nothing to the one control in it, which takes its name if it has none.
func (n *Node) wrapsControl(content contentSummary) bool {
	hasOwnState := slices.ContainsFunc(n.States, func(state string) bool { return state != "clickable" && state != "focused" && state != "disabled" })
	if len(content.controls) != 1 || (hasOwnState && n.Role == "clickable") {
		return false
	}
	control := content.controls[0]
	// The text beside a combobox is its value.
	if content.hasText && (control.Role != "combobox" || n.Role != "clickable") {
		return false
	}
	if control.Name == "" && n.Name != "" && n.Role == "clickable" {
		control.Name, control.Hint = n.Name, ""
	}
	return n.Role != "clickable" || n.Name == "" || n.Name == control.Name
}

// groupsControls reports whether n has several controls and nothing else, as a toolbar or the frame of a menu has.
func (n *Node) groupsControls(content contentSummary) bool {
	isMenu := len(n.Children) == 1 && n.Children[0].Role == "menu"
	return n.Name == "" && len(content.controls) > 1 && (isMenu || (!content.hasText && !content.hasImage && len(n.States) == 0))
}

func (n *Node) delegatesEvents(content contentSummary) bool {
	return n.hasBlockContent || n.size > maxListenerBytes || len(content.controls) > maxListenerControls ||
		slices.ContainsFunc(content.controls, (*Node).IsField)
}

// absorbControl makes the only content of a control, such as the link in a tab, a part of that control.
func (n *Node) absorbControl(content contentSummary) {
	if len(content.controls) != 1 || content.hasText || kindOf(n.Role) != controlKind {
		return
	}
	inner := content.controls[0]
	isPlain := len(inner.Children) == 0 && !slices.ContainsFunc(inner.States, func(state string) bool { return state != "focused" && !n.Has(state) })
	// A tree item is selected, and its link is followed.
	isRedundant := inner.Role == "clickable" || (n.Role != "treeitem" && (inner.Role == "link" || inner.Role == "button"))
	if !isPlain || !isRedundant || (n.Name != "" && inner.Name != "" && !strings.Contains(n.Name, inner.Name)) {
		return
	}
	if inner.Has("focused") {
		n.States = append(n.States, "focused")
	}
	n.URL, n.Hint = cmp.Or(n.URL, inner.URL), cmp.Or(n.Hint, inner.Hint)
	n.hasControl, inner.wrapperRole = false, n.Role
}

// hideRepeatedName hides the lines of text in n that only repeat its name.
func (n *Node) hideRepeatedName() {
	for _, child := range n.Children {
		if n.Name != "" && child.Role == "text" && strings.EqualFold(strings.TrimSpace(child.Text), n.Name) {
			child.duplicatesName, n.nameFromContent = true, false
		}
	}
}

// hidePrecedingLabel hides the last line of n if it is the name or the hint of next, a field or a group.
func (n *Node) hidePrecedingLabel(next *Node) {
	if len(n.Children) == 0 || (!next.IsField() && next.Role != "group" && next.Role != "radiogroup") {
		return
	}
	if last := n.Children[len(n.Children)-1]; last.Role == "text" && strings.TrimSpace(last.Text) == cmp.Or(next.Name, next.Hint) {
		last.duplicatesName = true
	}
}

// removeState reports whether the node had state.
func (n *Node) removeState(state string) bool {
	count := len(n.States)
	n.States = slices.DeleteFunc(n.States, func(other string) bool { return other == state })
	return len(n.States) < count
}
