package mcp

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/glass/internal/base/cmdline"
)

// Costs are upper bounds in tenths of a token, so that a page cannot choose
// text that exceeds a client's limit.
const (
	maxResultCost = 230_000 // clients accept about 25,000 tokens
	imageCost     = 20_000
	delimiterCost = 600
	byteCost      = 10
	letterCost    = 6 // a lowercase letter that follows another
	// maxCursors is the number of cursors that a session retains.
	maxCursors = 4
)

// resultCursors holds the remainders of a session's latest paginated results.
type resultCursors []resultCursor

type resultCursor struct {
	cursor string
	parts  []part
}

// paginate truncates r to maxResultCost, and stores the remainder for the tool more,
// because repeating the call could repeat its side effects.
func (cursors *resultCursors) paginate(r reply) reply {
	first, remaining := splitParts(r.parts, maxResultCost)
	if len(remaining) == 0 {
		return r
	}
	cursor := newShortID()
	*cursors = append(slices.Delete(*cursors, 0, max(0, len(*cursors)+1-maxCursors)), resultCursor{cursor, remaining})
	r.parts = append(first, newTrustedPart(fmt.Sprintf(`This is too long for one result. For the rest, call more {"cursor":%q}.`, cursor)))
	return r
}

func splitParts(parts []part, budget int) (first, remaining []part) {
	for i, p := range parts {
		if p.image != nil {
			if budget -= imageCost; budget < 0 {
				return parts[:i:i], parts[i:]
			}
			continue
		}
		length, totalCost := measurePrefix(p.text, budget-delimiterCost)
		if budget -= totalCost + delimiterCost; length == len(p.text) {
			continue
		}
		head, tail := p, p
		head.text, tail.text = splitText(p.text, length)
		if first = parts[:i:i]; head.text != "" {
			first = append(first, head)
		}
		return first, append([]part{tail}, parts[i+1:]...)
	}
	return parts, nil
}

// measurePrefix returns the length and the cost of the longest prefix of text within budget.
func measurePrefix(text string, budget int) (length, totalCost int) {
	isLowercase := func(i int) bool { return i >= 0 && i < len(text) && text[i] >= 'a' && text[i] <= 'z' }
	for i := range len(text) {
		cost := byteCost
		if isLowercase(i) && isLowercase(i-1) {
			cost = letterCost
		} else if text[i] == ' ' && isLowercase(i+1) {
			cost = 0 // It is part of the next word's token.
		}
		if totalCost+cost > budget {
			return i, totalCost
		}
		totalCost += cost
	}
	return len(text), totalCost
}

// splitText splits text at or before length: after a nearby newline, or else at a rune boundary.
func splitText(text string, length int) (head, tail string) {
	if end := strings.LastIndexByte(text[:length], '\n') + 1; end > length/2 {
		length = end
	}
	for length > 0 && !utf8.RuneStart(text[length]) {
		length--
	}
	return text[:length], text[length:]
}

func newMoreTool() *tool {
	cursorField := cmdline.Field{Key: "cursor", Required: true, Type: reflect.TypeFor[string]()}
	return &tool{
		name: "more", summary: "Continue a truncated result", readOnly: true, fields: []cmdline.Field{cursorField},
		prepare: func(in input) (handler, error) {
			cursor, err := in.takeText(cursorField.Key)
			return func(j *job) reply { return j.session.resultCursors.readRemainder(cursor) }, err
		},
	}
}

func (cursors resultCursors) readRemainder(cursor string) reply {
	for _, r := range cursors {
		if r.cursor == cursor {
			return reply{parts: r.parts}
		}
	}
	return newErrorReply(errors.New("this session has no such cursor; only those of its latest paginated results are valid, so request the content again"))
}
