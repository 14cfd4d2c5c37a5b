package scrape

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"example.com/glass/browser"
	"example.com/glass/extract"
	"example.com/glass/internal/base/suggest"
)

const (
	specVersion = 1
	// MaxSpecSize is the maximum size of a spec file, in bytes.
	MaxSpecSize = 1 << 20
)

// A SpecFile is a job's definition in TOML.
type SpecFile struct {
	URLs       []string
	Spec       ExtractionSpec
	Assertions Assertions
}

// ParseSpecFile parses text. name identifies it in errors.
func ParseSpecFile(text, name string) (SpecFile, error) {
	parser := &specParser{positions: map[string]keyPosition{}}
	root := specTable{parser: parser}
	if err := toml.Unmarshal([]byte(text), &root.values); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			name += ", line " + strconv.Itoa(line)
		}
		return SpecFile{}, fmt.Errorf("%s is not valid TOML: %s", name, strings.TrimPrefix(err.Error(), "toml: "))
	}
	parser.locateKeys(text)
	if version := root.get[int64]("version"); version != specVersion {
		return SpecFile{}, fmt.Errorf("%s must have the line version = %d, before any table; this glass reads no other version", name, specVersion)
	}
	file := SpecFile{URLs: root.getStrings("urls"), Assertions: Assertions{Require: root.getStrings("require"), MinRows: int(root.get[int64]("min_rows"))}}
	s := &file.Spec
	for key, target := range s.listStringOptions() {
		*target = root.get[string](key)
	}
	for key, target := range s.listSwitches() {
		*target = root.get[bool](key)
	}
	if !slices.Contains([]string{"", renderAlways, renderNever, renderAuto}, s.Render) {
		root.fail("render", errors.New(`expected "always", "never" or "auto"`))
	}
	s.MaxScrolls = int(root.get[int64]("max_scrolls"))
	s.Fields, s.PageFields = root.getTable("fields").toFields(), root.getTable("page_fields").toFields()
	s.Follow, s.Submit = root.getTable("follow").toFollow(), root.getTable("submit").toRequestBody()
	rates := root.getTable("max_null_rate")
	for _, field := range rates.listKeys() {
		file.Assertions.MaxNullRate = append(file.Assertions.MaxNullRate, fmt.Sprint(field, "=", rates.values[field]))
	}
	if root.rejectUnknownKeys(); parser.err != nil {
		return SpecFile{}, fmt.Errorf("%s, %w", name, parser.err)
	}
	return file, nil
}

func (s *ExtractionSpec) listStringOptions() map[string]*string {
	return map[string]*string{"each": &s.Each, "json_path": &s.JSONPath, "capture": &s.Capture, "wait_for": &s.WaitFor, "next": &s.Next, "render": &s.Render}
}

func (s *ExtractionSpec) listSwitches() map[string]*bool {
	return map[string]*bool{"tables": &s.Tables, "json_ld": &s.JSONLD, "metadata": &s.Metadata, "scroll": &s.Scroll, "images": &s.Images}
}

// ApplyTo fills in what the flags in spec and assertions have not set.
func (f SpecFile) ApplyTo(spec *ExtractionSpec, assertions *Assertions) {
	if spec.NoRender {
		f.Spec.Render = ""
	}
	options, switches := f.Spec.listStringOptions(), f.Spec.listSwitches()
	for key, target := range spec.listStringOptions() {
		*target = cmp.Or(*target, *options[key])
	}
	for key, target := range spec.listSwitches() {
		*target = *target || *switches[key]
	}
	spec.MaxScrolls = cmp.Or(spec.MaxScrolls, f.Spec.MaxScrolls)
	spec.Fields, spec.PageFields, spec.Follow, spec.Submit = f.Spec.Fields, f.Spec.PageFields, f.Spec.Follow, f.Spec.Submit
	assertions.Require, assertions.MaxNullRate = slices.Concat(f.Assertions.Require, assertions.Require), slices.Concat(f.Assertions.MaxNullRate, assertions.MaxNullRate)
	assertions.MinRows = cmp.Or(assertions.MinRows, f.Assertions.MinRows)
}

// A specParser has the position of each key, because columns keep the file's order, and its first error.
type specParser struct {
	positions map[string]keyPosition // by path, joined with NUL
	err       error
}

type keyPosition struct{ index, line int }

func (p *specParser) locateKeys(text string) {
	var syntax unstable.Parser
	syntax.Reset([]byte(text))
	var locate func(path string, node *unstable.Node) string
	locate = func(path string, node *unstable.Node) string {
		for key := node.Key(); key.Next(); {
			if path += "\x00" + string(key.Node().Data); p.positions[path].line == 0 {
				p.positions[path] = keyPosition{len(p.positions), syntax.Shape(key.Node().Raw).Start.Line}
			}
		}
		if node.Kind == unstable.KeyValue && node.Value().Kind == unstable.InlineTable {
			for member := node.Value().Children(); member.Next(); {
				locate(path, member.Node())
			}
		}
		return path
	}
	for tablePath := ""; syntax.NextExpression(); {
		if node := syntax.Expression(); node.Kind == unstable.KeyValue {
			locate(tablePath, node)
		} else {
			tablePath = locate("", node)
		}
	}
}

// A specTable is one TOML table. Reading a key marks it as known.
type specTable struct {
	parser    *specParser
	path      string
	values    map[string]any // nil if the table is absent
	knownKeys []string
}

func (t *specTable) fail(key string, err error) {
	path := t.path + "\x00" + key
	t.parser.err = cmp.Or(t.parser.err, fmt.Errorf("line %d: %s: %w", t.parser.positions[path].line, strings.ReplaceAll(path[1:], "\x00", "."), err))
}

// get returns the zero value for a key that is absent.
func (t *specTable) get[T string | bool | int64 | []any | map[string]any](key string) T {
	t.knownKeys = append(t.knownKeys, key)
	value, ok := t.values[key].(T)
	if !ok && t.values[key] != nil {
		typeNames := map[string]string{"string": "a string in quotes", "bool": "true or false", "int64": "an integer", "[]interface {}": "a list in brackets"}
		t.fail(key, fmt.Errorf("expected %s", cmp.Or(typeNames[fmt.Sprintf("%T", value)], "a table")))
	}
	return value
}

func (t *specTable) getStrings(key string) (texts []string) {
	for _, value := range t.get[[]any](key) {
		text, isString := value.(string)
		if texts = append(texts, text); !isString {
			t.fail(key, errors.New("expected a list of strings in quotes"))
		}
	}
	return texts
}

func (t *specTable) getTable(key string) *specTable {
	return &specTable{parser: t.parser, path: t.path + "\x00" + key, values: t.get[map[string]any](key)}
}

// listKeys returns the keys in the order of the file.
func (t *specTable) listKeys() []string {
	return slices.SortedFunc(maps.Keys(t.values), func(a, b string) int {
		return t.parser.positions[t.path+"\x00"+a].index - t.parser.positions[t.path+"\x00"+b].index
	})
}

func (t *specTable) rejectUnknownKeys() {
	slices.Sort(t.knownKeys)
	for _, key := range t.listKeys() {
		if !slices.Contains(t.knownKeys, key) {
			t.fail(key, suggest.Unknown("key", key, t.knownKeys))
		}
	}
}

func (t *specTable) toFields() (fields []extract.Field) {
	for _, name := range t.listKeys() {
		if _, isTable := t.values[name].(map[string]any); isTable {
			fields = append(fields, t.toNestedField(name))
			continue
		}
		field, err := extract.ParseField(name + "=" + t.get[string](name))
		if strings.Contains(name, "=") {
			err = errors.New(`the name of a field cannot hold "="`)
		}
		if fields = append(fields, field); err != nil {
			t.fail(name, err)
		}
	}
	return fields
}

func (t *specTable) toNestedField(name string) extract.Field {
	nested := t.getTable(name)
	each, within := nested.get[string]("each"), nested.get[string]("within")
	field := extract.Field{Name: strings.TrimSuffix(name, "[]"), Selector: cmp.Or(each, within), List: each != "", Fields: nested.getTable("fields").toFields()}
	if nested.rejectUnknownKeys(); field.Fields == nil || each != "" && within != "" {
		t.fail(name, errors.New("a nested field needs a fields table, and at most one of each, for a list, and within, for one object"))
	}
	return field
}

func (t *specTable) toFollow() *Follow {
	if t.values == nil {
		return nil
	}
	follow := &Follow{LinkField: t.get[string]("link"), WaitFor: t.get[string]("wait_for"), Fields: t.getTable("fields").toFields(), Follow: t.getTable("follow").toFollow()}
	if t.rejectUnknownKeys(); follow.LinkField == "" || follow.Fields == nil {
		t.failTable(errors.New("expected link, the name of the field that holds the detail page's URL, and a fields table"))
	}
	return follow
}

func (t *specTable) failTable(err error) {
	parent, key, _ := strings.CutLast(t.path, "\x00")
	(&specTable{parser: t.parser, path: parent}).fail(key, err)
}

func (t *specTable) toRequestBody() *browser.RequestBody {
	if t.values == nil {
		return nil
	}
	form, document := t.getTable("form"), t.getTable("json")
	if t.rejectUnknownKeys(); (form.values == nil) == (document.values == nil) {
		t.failTable(errors.New("expected one table, either form or json"))
	}
	if document.values != nil {
		encoded, err := json.Marshal(document.values)
		if err != nil {
			t.fail("json", err)
		}
		return &browser.RequestBody{ContentType: "application/json", Data: string(encoded)}
	}
	var pairs []string
	for _, name := range form.listKeys() {
		values, isList := form.values[name].([]any)
		if !isList {
			values = []any{form.values[name]}
		}
		for _, value := range values {
			switch value.(type) {
			case []any, map[string]any:
				form.fail(name, errors.New("expected a value, or a list of values"))
			}
			pairs = append(pairs, url.QueryEscape(name)+"="+url.QueryEscape(fmt.Sprint(value)))
		}
	}
	return &browser.RequestBody{ContentType: "application/x-www-form-urlencoded", Data: strings.Join(pairs, "&")}
}
