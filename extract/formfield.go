package extract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Whether a value is sensitive, and may be read, is decided in one place: the browser's
// backend. This file only detects, conservatively, that such a decision is needed.

var errFormValue = fmt.Errorf("%w to read a form field", ErrNeedsBrowser)

// isFormField reports whether n has a value that a user can edit.
func isFormField(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Input:
		return !slices.Contains([]string{"button", "submit", "reset", "image", "checkbox", "radio"}, strings.ToLower(getAttribute(n, "type")))
	case atom.Textarea, atom.Select:
		return true
	}
	for i := range n.Attr {
		switch a := &n.Attr[i]; a.Key {
		case "contenteditable":
			if !strings.EqualFold(a.Val, "false") {
				return true
			}
		case "role":
			if a.Val == "textbox" || a.Val == "searchbox" || a.Val == "slider" || a.Val == "spinbutton" {
				return true
			}
		}
	}
	return false
}

func getMarkupValue(field *html.Node) string {
	return cmp.Or(getAttribute(field, "value"), getAttribute(field, "aria-valuetext"), getAttribute(field, "aria-valuenow"), strings.TrimSpace(getSourceText(field)))
}

// revealsValue reports whether an attribute of field can hold its value. Frameworks copy values to custom attributes.
func revealsValue(field *html.Node, name string) bool {
	switch name {
	case "type", "name", "id", "for", "class", "role", "placeholder", "autocomplete", "aria-valuemin", "aria-valuemax":
		return false
	}
	if strings.Contains(name, "value") || field.DataAtom == atom.Select && strings.HasPrefix(name, "data-") {
		return true
	}
	const minSubstringLength = 4
	value, attribute := getMarkupValue(field), getAttribute(field, name)
	if len(value) < minSubstringLength {
		return value != "" && attribute == value && strings.HasPrefix(name, "data-")
	}
	return strings.Contains(attribute, value)
}

func (s *Selection) testsAttribute(name string) bool {
	return slices.Contains(s.TestedAttributes, name) || slices.Contains(s.TestedAttributes, "*")
}

// testsFormField reports whether the value of field can change what s matches.
func (s *Selection) testsFormField(field *html.Node) bool {
	if s.TestsText && field.DataAtom != atom.Select && strings.TrimSpace(getSourceText(field)) != "" {
		return true
	}
	for n := field; n != nil && len(s.TestedAttributes) > 0; n = getNextNode(n, field, true) {
		for _, a := range n.Attr {
			isValue := n != field && (field.DataAtom != atom.Select || strings.HasSuffix(a.Key, "selected"))
			if s.testsAttribute(a.Key) && (isValue || n == field && revealsValue(field, a.Key)) {
				return true
			}
		}
	}
	return false
}

// readsFormField reports whether the result for m includes the value of field, which is or contains m.Node.
func (s *Selection) readsFormField(m Match, field *html.Node) bool {
	names := s.Attributes
	if m.Attribute != "" {
		names = []string{m.Attribute}
	} else if s.Content == ContentText {
		return true
	}
	if field != m.Node {
		return len(names) > 0 || s.Content != ContentNone
	}
	return slices.ContainsFunc(names, func(name string) bool { return revealsValue(field, name) })
}
