package extract

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/glass/internal/base/sanitize"
	"example.com/glass/internal/base/suggest"
)

var filterNames = []string{"number", "integer", "date", "regex", "json", "jq"}

// A filter converts one value that is not null. Only jq gives other than one output.
type filter func(jsontext.Value) ([]jsontext.Value, error)

func compileFilter(source string) (filter, error) {
	name, argument, _ := strings.Cut(source, ":")
	name, argument = strings.TrimSpace(name), strings.TrimSpace(argument)
	switch name {
	case "number", "integer":
		if !slices.Contains([]string{"", ".", ",", "^"}, argument) {
			return nil, fmt.Errorf(`the argument of %s is the decimal separator: ".", "," or "^" for a superscript`, name)
		}
		return newNumberFilter(name, argument), nil
	case "date":
		if !slices.Contains([]string{"", "dmy", "mdy", "ymd"}, argument) {
			return nil, errors.New("the argument of date is the order of a numeric date: dmy, mdy or ymd")
		}
		return newTextFilter(name, func(text string) (jsontext.Value, error) {
			date, err := parseDate(text, argument)
			return encodeString(date), err
		}), nil
	case "regex":
		return newRegexFilter(argument)
	case "json":
		if argument != "" {
			return nil, errors.New("json takes no argument; write json | jq:PROGRAM")
		}
		return newTextFilter(name, parseJSONValue), nil
	case "jq":
		program, err := compileJQ(argument)
		return program.run, err
	}
	return nil, suggest.Unknown("filter", name, filterNames)
}

// newTextFilter returns a filter that converts the text of a value. Empty text has no value, and gives null.
func newTextFilter(name string, convert func(string) (jsontext.Value, error)) filter {
	return func(value jsontext.Value) ([]jsontext.Value, error) {
		text, isString := decodeString(value)
		if !isString {
			text = string(value)
		}
		if text = strings.TrimFunc(text, isSpace); text == "" {
			return []jsontext.Value{encodeNull()}, nil
		}
		converted, err := convert(text)
		if err != nil {
			return nil, fmt.Errorf("%s cannot convert %q: %w", name, sanitize.Truncate(text, 80), err)
		}
		return []jsontext.Value{converted}, nil
	}
}

func newNumberFilter(name, decimalSeparator string) filter {
	convertText := newTextFilter(name, func(text string) (jsontext.Value, error) {
		number, err := parseNumber(text, decimalSeparator)
		return jsontext.Value(number), err
	})
	return func(value jsontext.Value) (outputs []jsontext.Value, err error) {
		if outputs = []jsontext.Value{value}; value.Kind() != '0' {
			outputs, err = convertText(value)
		}
		if err != nil || name != "integer" {
			return outputs, err
		}
		whole, fraction, _ := strings.Cut(string(outputs[0]), ".")
		if strings.Trim(fraction, "0") != "" || strings.Contains(strings.ToLower(whole), "e-") {
			return nil, fmt.Errorf("integer cannot convert %s: it has a fractional part", outputs[0])
		}
		return []jsontext.Value{jsontext.Value(whole)}, nil
	}
}

// newRegexFilter returns a filter that gives the first group that took part in the match, or else the whole match.
func newRegexFilter(source string) (filter, error) {
	if source == "" {
		return nil, errors.New("regex needs a pattern, as in regex:[0-9]+")
	}
	pattern, err := regexp.Compile(source)
	return newTextFilter("regex", func(text string) (jsontext.Value, error) {
		bounds := pattern.FindStringSubmatchIndex(text)
		if bounds == nil {
			return nil, fmt.Errorf("it does not match %s", source)
		}
		for i := 2; i < len(bounds); i += 2 {
			if bounds[i] >= 0 {
				return encodeString(text[bounds[i]:bounds[i+1]]), nil
			}
		}
		return encodeString(text[bounds[0]:bounds[1]]), nil
	}), err
}

func parseJSONValue(text string) (jsontext.Value, error) {
	values, err := parseLenientJSON(text)
	if err != nil {
		return nil, err
	}
	if len(values) != 1 {
		return nil, fmt.Errorf("it holds %d JSON values, not one", len(values))
	}
	return values[0], nil
}
