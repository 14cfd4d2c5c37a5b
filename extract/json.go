package extract

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/itchyny/gojq"
	"golang.org/x/net/html"
)

const (
	jqTimeout    = 10 * time.Second
	maxJQOutputs = 1_000_000
)

// jsonWrappers are what pages put before, between and after JSON values.
var jsonWrappers = []string{"<![CDATA[", "]]>", "<!--", "-->", "/*", "*/", "//", ";", ",", ")]}'", "\ufeff"}

// parseLenientJSON returns the values in text, compacted. It also accepts what pages commonly get wrong:
// wrappers, several values, line breaks in strings, trailing commas, and HTML entities instead of quotes.
func parseLenientJSON(text string) (values []jsontext.Value, _ error) {
	if strings.Contains(text, "&quot;") && !strings.Contains(text, `"`) {
		text = html.UnescapeString(text)
	}
	for rest := repairJSON(text); ; {
		if rest = trimJSONWrappers(rest); len(rest) == 0 {
			return values, nil
		}
		options := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
		decoder := jsontext.NewDecoder(bytes.NewBuffer(rest), options...)
		value, err := decoder.ReadValue()
		if err == nil {
			value = value.Clone()
			err = value.Format(options...)
		}
		if err != nil {
			return values, fmt.Errorf("invalid JSON: %s", strings.TrimPrefix(err.Error(), "jsontext: "))
		}
		values, rest = append(values, value), rest[decoder.InputOffset():]
	}
}

func trimJSONWrappers(data []byte) []byte {
	for length := -1; length != len(data); {
		length = len(data)
		for _, wrapper := range jsonWrappers {
			data = bytes.TrimPrefix(bytes.TrimSpace(data), []byte(wrapper))
		}
	}
	return data
}

// repairJSON replaces control characters with spaces, and removes each comma before a closing bracket.
func repairJSON(text string) []byte {
	data := []byte(text)
	isInString, commaIndex := false, -1
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c <= ' ':
			data[i] = ' '
			continue
		case c == '\\':
			i++
		case c == '"':
			isInString = !isInString
		case c == ',' && !isInString:
			commaIndex = i
			continue
		case (c == '}' || c == ']') && commaIndex >= 0:
			data[commaIndex] = ' '
		}
		commaIndex = -1
	}
	return data
}

// readJSONLD lists the objects in scripts, and a warning for each script that cannot be parsed.
func readJSONLD(scripts []Match) (list jsontext.Value, warnings []string) {
	var objects []jsontext.Value
	for i, script := range scripts {
		values, err := parseLenientJSON(getSourceText(script.Node))
		if err != nil {
			warnings = append(warnings, fmt.Sprintf("JSON-LD script %d has %v", i+1, err))
		}
		for _, value := range values {
			elements, err := splitList(value)
			if err != nil {
				elements = []jsontext.Value{value}
			}
			objects = append(objects, elements...)
		}
	}
	return encodeList(objects), warnings
}

// splitList returns the elements of an array, or none for null.
func splitList(list jsontext.Value) (elements []jsontext.Value, err error) {
	err = json.Unmarshal(list, &elements)
	return elements, err
}

// mapJSONScalars applies convert to each name, string and number in value.
func mapJSONScalars(value jsontext.Value, convert func(string) string) (jsontext.Value, error) {
	var result bytes.Buffer
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	encoder := jsontext.NewEncoder(&result, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return bytes.TrimSpace(result.Bytes()), nil
		} else if err != nil {
			return nil, err
		}
		if kind := token.Kind(); kind == '"' || kind == '0' {
			if text := token.String(); convert(text) != text {
				token = jsontext.String(convert(text))
			}
		}
		if err := encoder.WriteToken(token); err != nil {
			return nil, err
		}
	}
}

// A jqProgram has no access to files or to the environment.
type jqProgram struct {
	source string
	code   *gojq.Code
}

func compileJQ(source string) (*jqProgram, error) {
	program := &jqProgram{source: source}
	query, err := gojq.Parse(source)
	if err == nil {
		program.code, err = gojq.Compile(query)
	}
	if err != nil {
		return nil, fmt.Errorf("%q is not a valid jq program: %w", source, err)
	}
	return program, nil
}

// run returns the outputs of the program. Numbers that it does not compute keep all their digits.
func (p *jqProgram) run(input jsontext.Value) (outputs []jsontext.Value, _ error) {
	var decoded any
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.UseNumber()
	if err := decoder.Decode(&decoded); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), jqTimeout)
	defer cancel()
	for iterator := p.code.RunWithContext(ctx, decoded); len(outputs) <= maxJQOutputs; {
		output, ok := iterator.Next()
		if !ok {
			return outputs, nil
		}
		if err, isError := output.(error); isError {
			return nil, fmt.Errorf("the jq program %q failed: %s", p.source, err.Error())
		}
		encoded, err := gojq.Marshal(output)
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, encoded)
	}
	return nil, fmt.Errorf("the jq program %q exceeds the limit of %d outputs", p.source, maxJQOutputs)
}
