package classify

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"strings"
	"unicode/utf8"

	"example.com/glass/capability"
)

// The limits of parsing. What exceeds them makes a body incomplete.
const (
	maxBodySize   = 1 << 20
	maxFieldCount = 2000
	maxNameLength = 300
)

// rawFieldName names a body that has no fields of its own.
const rawFieldName = "body"

type parsedBody struct {
	mediaType    string
	fields       []capability.Field
	isIncomplete bool
}

func parseBody(r Request) parsedBody {
	body := parsedBody{isIncomplete: r.IsBodyIncomplete || len(r.Body) > maxBodySize}
	if len(r.Body) == 0 || len(r.Body) > maxBodySize {
		return body
	}
	var parameters map[string]string
	body.mediaType, parameters, _ = mime.ParseMediaType(r.Header.Get("Content-Type")) // A malformed type is shown as raw text.
	var err error
	switch text := string(r.Body); {
	case body.mediaType == "multipart/form-data":
		err = body.addParts(multipart.NewReader(bytes.NewReader(r.Body), parameters["boundary"]))
	case !utf8.ValidString(text):
		body.isIncomplete = true
	case body.mediaType == "application/x-www-form-urlencoded":
		body.fields = capability.ParseQuery(text)
	default: // Pages also send JSON as text/plain.
		err = body.addJSON(jsontext.NewDecoder(strings.NewReader(text)))
	}
	if err != nil {
		body.fields = []capability.Field{{Name: rawFieldName, Value: strings.ToValidUTF8(string(r.Body), "\uFFFD")}}
	}
	if len(body.fields) > maxFieldCount {
		body.fields, body.isIncomplete = body.fields[:maxFieldCount:maxFieldCount], true
	}
	return body
}

func (b *parsedBody) addParts(reader *multipart.Reader) error {
	for {
		part, err := reader.NextRawPart()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF means a truncated body.
			return nil
		} else if err != nil {
			return err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		value := string(content)
		if part.FileName() != "" || !utf8.Valid(content) {
			value, b.isIncomplete = fmt.Sprintf("(file %q)", part.FileName()), true
		}
		b.fields = append(b.fields, capability.Field{Name: strings.ToValidUTF8(part.FormName(), "\uFFFD"), Value: value})
	}
}

var errNotFields = errors.New("the JSON value cannot be shown as fields")

// addJSON adds a field for each scalar and each empty container. The decoder rejects duplicate names.
func (b *parsedBody) addJSON(decoder *jsontext.Decoder) error {
	if kind := decoder.PeekKind(); kind != '{' && kind != '[' {
		return errNotFields
	}
	if err := b.addJSONValue(decoder, ""); err != nil {
		return err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return errNotFields
	}
	return nil
}

func (b *parsedBody) addJSONValue(decoder *jsontext.Decoder, name string) error {
	token, err := decoder.ReadToken()
	if err != nil || len(name) > maxNameLength {
		return errNotFields
	}
	kind, value := token.Kind(), token.String()
	if kind == '{' || kind == '[' {
		closing := map[jsontext.Kind]jsontext.Kind{'{': '}', '[': ']'}[kind]
		index := 0
		for ; decoder.PeekKind() != closing; index++ {
			member := fmt.Sprint(index)
			if kind == '{' {
				if token, err = decoder.ReadToken(); err != nil {
					return err
				}
				member = token.String()
			}
			if name != "" {
				member = name + "." + member
			}
			if err := b.addJSONValue(decoder, member); err != nil {
				return err
			}
		}
		if _, err := decoder.ReadToken(); err != nil || index > 0 || name == "" {
			return err
		}
		value += closing.String()
	}
	if len(b.fields) <= maxFieldCount {
		b.fields = append(b.fields, capability.Field{Name: name, Value: value})
	}
	return nil
}
