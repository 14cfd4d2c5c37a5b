package extract

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"slices"
	"strconv"
)

// A Row is one extracted item. It marshals to a JSON object, in the order of its cells.
type Row []Cell

// A Cell is a named JSON value, which is null where nothing matched.
type Cell struct {
	Name  string
	Value jsontext.Value
}

// NewCell returns a cell whose value is a string.
func NewCell(name, text string) Cell { return Cell{name, encodeString(text)} }

// NewNullCell returns a cell whose value is null.
func NewNullCell(name string) Cell { return Cell{name, encodeNull()} }

// Text returns the value if it is a string.
func (c Cell) Text() (text string, isString bool) { return decodeString(c.Value) }

// IsNull reports whether the value shows that nothing matched: null, or an empty list or object.
func (c Cell) IsNull() bool {
	text := string(c.Value)
	return text == "" || text == "null" || text == "[]" || text == "{}"
}

// Equal reports whether two rows hold the same values.
func (r Row) Equal(other Row) bool {
	return slices.EqualFunc(r, other, func(a, b Cell) bool { return bytes.Equal(a.Value, b.Value) })
}

// Index returns the index of the cell called name, or -1.
func (r Row) Index(name string) int {
	return slices.IndexFunc(r, func(c Cell) bool { return c.Name == name })
}

func (r Row) hasValue() bool { return slices.ContainsFunc(r, func(c Cell) bool { return !c.IsNull() }) }

// MarshalJSON implements json.Marshaler.
func (r Row) MarshalJSON() ([]byte, error) { return r.encode(), nil }

func (r Row) encode() jsontext.Value {
	size := 2
	for _, cell := range r {
		size += len(cell.Name) + len(cell.Value) + len(`"":,`)
	}
	object := append(make([]byte, 0, size), '{')
	for i, cell := range r {
		if i > 0 {
			object = append(object, ',')
		}
		object, _ = jsontext.AppendQuote(object, cell.Name) // Invalid UTF-8 is replaced.
		object = append(append(object, ':'), cell.Value...)
	}
	return append(object, '}')
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Row) UnmarshalJSON(object []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(object), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if token, err := decoder.ReadToken(); err != nil {
		return err
	} else if token.Kind() != '{' {
		return errors.New("a row must be a JSON object")
	}
	for *r = nil; decoder.PeekKind() != '}'; {
		token, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		name := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		*r = append(*r, Cell{name, value.Clone()})
	}
	return nil
}

func encodeNull() jsontext.Value { return jsontext.Value("null") }

func encodeString(text string) jsontext.Value {
	quoted, _ := jsontext.AppendQuote(make([]byte, 0, len(text)+2), text) // Invalid UTF-8 is replaced.
	return quoted
}

func decodeString(value jsontext.Value) (text string, isString bool) {
	if value.Kind() != '"' {
		return "", false
	}
	unquoted, _ := jsontext.AppendUnquote(nil, value) // Invalid UTF-8 is replaced.
	return string(unquoted), true
}

func encodeList(values []jsontext.Value) jsontext.Value {
	list := []byte{'['}
	for i, value := range values {
		if i > 0 {
			list = append(list, ',')
		}
		list = append(list, value...)
	}
	return append(list, ']')
}

// A nameSet gives unique names to the columns that a page names itself.
type nameSet map[string]bool

func newNameSet(reserved ...string) nameSet {
	names := nameSet{"url": true}
	for _, name := range reserved {
		names[name] = true
	}
	return names
}

func (s nameSet) addUnique(base string) string {
	name := base
	for n := 2; s[name]; n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	s[name] = true
	return name
}
