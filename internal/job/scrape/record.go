package scrape

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"slices"

	"example.com/glass/extract"
)

var errNotAnObject = errors.New("expected one JSON object")

// A Record is one line of JSON Lines, with its members in order.
type Record []extract.Cell

// ParseRecord parses a JSON object.
func ParseRecord(line []byte) (record Record, _ error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(line), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if token, err := decoder.ReadToken(); err != nil {
		return nil, err
	} else if token.Kind() != '{' {
		return nil, errNotAnObject
	}
	for decoder.PeekKind() != '}' {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, err
		}
		name := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			return nil, err
		}
		record = append(record, extract.Cell{Name: name, Value: value.Clone()})
	}
	if _, err := decoder.ReadToken(); err != nil || len(bytes.TrimSpace(line[decoder.InputOffset():])) > 0 {
		return nil, errNotAnObject
	}
	return record, nil
}

// ParseRecords parses JSON Lines.
func ParseRecords(lines []byte) (records []Record, _ error) {
	for line := range bytes.Lines(lines) {
		record, err := ParseRecord(line)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}

// Index returns the index of the member called name, or -1.
func (r Record) Index(name string) int {
	return extract.Row(r).Index(name)
}

// With returns a copy of r with members appended. A name that r already has gets prefix, so no value is lost.
func (r Record) With(prefix string, members ...extract.Cell) Record {
	r = slices.Clone(r)
	for _, member := range members {
		for r.Index(member.Name) >= 0 {
			member.Name = prefix + member.Name
		}
		r = append(r, member)
	}
	return r
}

// AppendLine appends r and a newline to lines.
func (r Record) AppendLine(lines []byte) []byte {
	object, _ := extract.Row(r).MarshalJSON() // It never fails.
	return append(append(lines, object...), '\n')
}
