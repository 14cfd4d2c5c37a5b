package extract

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A boundary is a set of reasons to separate the text before it from the text after it.
type boundary uint8

const (
	gapBoundary         boundary = 1 << iota // a space, only between letters or digits
	digitBoundary                            // a space, only between digits
	subscriptBoundary                        // "_", only between digits
	superscriptBoundary                      // "^", only between digits
	spaceBoundary
	lineBoundary
	noBoundary boundary = 0
)

// minGap is the margin and padding, in pixels, that separates two words.
const minGap = 3

// A layout is how an element affects the text around it.
type layout struct {
	isHidden   bool
	start, end boundary
	hasPointer bool
}

// getLayout derives the layout of n from its tag, and from its hidden and style attributes.
func getLayout(n *html.Node) (l layout) {
	display, verticalAlign := getDefaultDisplay(n), n.Data
	if display == "never" {
		return layout{isHidden: true}
	}
	if !isXMLElement(n) && hasAttribute(n, "hidden") {
		display = "none"
	}
	var isOutOfFlow bool
	var leftGap, rightGap float64
	for declaration := range strings.SplitSeq(strings.ToLower(getAttribute(n, "style")), ";") {
		property, value, _ := strings.Cut(declaration, ":")
		value = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(value), "!important"))
		switch strings.TrimSpace(property) {
		case "display":
			display = value
		case "visibility":
			l.isHidden = value == "hidden"
		case "vertical-align":
			verticalAlign = value
		case "cursor":
			l.hasPointer = value == "pointer"
		case "float", "position":
			isOutOfFlow = isOutOfFlow || value == "left" || value == "right" || value == "absolute" || value == "fixed"
		case "margin-left", "padding-left":
			leftGap += parseLength(value)
		case "margin-right", "padding-right":
			rightGap += parseLength(value)
		case "margin", "padding":
			if sides := strings.Fields(value); len(sides) == 4 {
				leftGap, rightGap = leftGap+parseLength(sides[3]), rightGap+parseLength(sides[1])
			} else if len(sides) > 0 {
				length := parseLength(sides[min(1, len(sides)-1)])
				leftGap, rightGap = leftGap+length, rightGap+length
			}
		}
	}
	if leftGap >= minGap {
		l.start = gapBoundary
	}
	if rightGap >= minGap {
		l.end = gapBoundary
	}
	switch l.isHidden = l.isHidden || display == "none"; {
	case n.DataAtom == atom.Br, isOutOfFlow:
		l.start, l.end = lineBoundary, lineBoundary
	case display == "inline" || display == "contents":
	case strings.HasPrefix(display, "inline") || strings.HasPrefix(display, "ruby") || display == "math":
		l.start, l.end = spaceBoundary, spaceBoundary
	default:
		l.start, l.end = lineBoundary, lineBoundary
	}
	if n.DataAtom == atom.Sup || verticalAlign == "super" {
		l.start, l.end = l.start|superscriptBoundary, l.end|digitBoundary
	} else if n.DataAtom == atom.Sub || verticalAlign == "sub" {
		l.start, l.end = l.start|subscriptBoundary, l.end|digitBoundary
	}
	return l
}

// parseLength returns a CSS length in pixels, at the default font size.
func parseLength(length string) float64 {
	const fontSize = 16
	size, _ := strconv.ParseFloat(strings.TrimRight(length, "abcdefghijklmnopqrstuvwxyz%"), 64) // "auto" is 0.
	if strings.HasSuffix(length, "em") {
		return size * fontSize
	}
	return size
}

// getDefaultDisplay follows the user agent style sheet. It returns "never" for an element whose content no style can show.
func getDefaultDisplay(n *html.Node) string {
	if isXMLElement(n) {
		return "block"
	}
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Template, atom.Noscript, atom.Iframe, atom.Head, atom.Title, atom.Noembed, atom.Noframes:
		return "never"
	case atom.Datalist, atom.Rp, atom.Meta, atom.Link:
		return "none"
	case atom.Dialog:
		if !hasAttribute(n, "open") {
			return "none"
		}
		return "block"
	case atom.Input:
		if strings.EqualFold(getAttribute(n, "type"), "hidden") {
			return "none"
		}
		return "inline-block"
	case atom.Button, atom.Select, atom.Textarea, atom.Meter, atom.Progress, atom.Math, atom.Ruby, atom.Rt:
		return "inline-block"
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Caption, atom.Center, atom.Dd, atom.Details, atom.Dir,
		atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure, atom.Footer, atom.Form, atom.H1, atom.H2, atom.H3, atom.H4,
		atom.H5, atom.H6, atom.Header, atom.Hgroup, atom.Hr, atom.Html, atom.Legend, atom.Li, atom.Main, atom.Menu, atom.Nav, atom.Ol,
		atom.P, atom.Pre, atom.Search, atom.Section, atom.Summary, atom.Table, atom.Tbody, atom.Td, atom.Tfoot, atom.Th, atom.Thead,
		atom.Tr, atom.Ul:
		return "block"
	}
	return "inline"
}
