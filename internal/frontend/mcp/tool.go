package mcp

import (
	"context"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/glass/capability"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/internal/base/suggest"
	"example.com/glass/internal/security/policy"
)

const (
	sessionKey = "session"
	urlKey     = "url"
)

// A tool is an action, or an MCP-only operation.
type tool struct {
	name    string
	summary string
	fields  []cmdline.Field
	// readOnly must hold for every input, so no action has it: url replaces the
	// current page, sends requests with the session's cookies, and can run script.
	readOnly bool
	// action is nil for an MCP-only tool.
	action *action.Action
	// isHidden excludes the tool from tools/list, because every call would be refused.
	isHidden bool
	// prepare validates an input, and returns the handler for it.
	prepare func(input) (handler, error)
}

// A handler executes a validated call when it reaches the front of the session's queue.
type handler func(*job) reply

func newActionTool(a *action.Action, gate *capability.Gate, flags policy.Flags) *tool {
	request := capability.Request{Action: a.Name, Zone: a.Zone}
	isObtainable := gate.IsObtainable(request)
	if request.Capability = a.RequiredCapability; a.RequiredCapability != "" {
		isObtainable = isObtainable && gate.IsObtainable(request)
	}
	// Raw CDP bypasses most checks, so a preset alone does not give it to an agent.
	lacksOptIn := isObtainable && a.RequiredCapability == capability.RawCDP && !flags.AllowsExplicitly(capability.RawCDP)
	return &tool{
		name: strings.ReplaceAll(a.Name, "-", "_"), summary: a.Summary,
		fields: slices.DeleteFunc(a.Fields(), func(f cmdline.Field) bool { return f.NotForMCP }),
		action: a, isHidden: !isObtainable || lacksOptIn,
		prepare: func(in input) (_ handler, err error) {
			if lacksOptIn {
				return nil, fmt.Errorf("%s is disabled over MCP; the operator can enable it by starting glass with --policy-allow %s", a.Name, capability.RawCDP)
			}
			call := action.Call{Action: a.Name}
			if a.RequiresPage {
				if call.URL, err = in.takeText(urlKey); err != nil {
					return nil, err
				}
			}
			if call.Input, err = json.Marshal(in); err != nil {
				return nil, err
			}
			return func(j *job) reply { return j.runAction(call) }, call.Validate()
		},
	}
}

// An input is a call's arguments.
type input map[string]json.RawMessage

// parseInput decodes arguments, and rejects keys that the tool does not declare.
func (t *tool) parseInput(arguments json.RawMessage) (input, error) {
	var members input
	if len(arguments) > 0 && json.Unmarshal(arguments, &members) != nil {
		return nil, errors.New("the input must be a JSON object")
	}
	keys := []string{sessionKey}
	if t.action != nil && t.action.RequiresPage {
		keys = append(keys, urlKey)
	}
	for _, field := range t.fields {
		keys = append(keys, field.Key)
	}
	in := input{}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if !slices.Contains(keys, key) {
			return nil, suggest.Unknown("input", key, keys)
		}
		in[key] = members[key]
	}
	return in, nil
}

// takeText removes the member key, and returns its string value or "".
func (in input) takeText(key string) (text string, err error) {
	if member, ok := in[key]; ok && json.Unmarshal(member, &text) != nil {
		return "", fmt.Errorf("%s must be a string", key)
	}
	delete(in, key)
	return text, nil
}

// A schema is the subset of JSON Schema that every client supports.
type schema struct {
	Type        string            `json:"type"`
	Description string            `json:"description,omitempty"`
	Enum        []string          `json:"enum,omitempty"`
	Items       *schema           `json:"items,omitempty"`
	Properties  map[string]schema `json:"properties,omitempty"`
	Required    []string          `json:"required,omitempty"`
}

func (t *tool) buildDefinition() *sdk.Tool {
	inputSchema := newObjectSchema(t.fields)
	inputSchema.Properties[sessionKey] = schema{Type: "string"}
	if t.action != nil && t.action.RequiresPage {
		inputSchema.Properties[urlKey] = schema{Type: "string"}
	}
	return &sdk.Tool{Name: t.name, Description: t.summary, InputSchema: inputSchema}
}

func newObjectSchema(fields []cmdline.Field) schema {
	object := schema{Type: "object", Properties: map[string]schema{}}
	for _, field := range fields {
		property := newTypeSchema(field.Type, field.Enum)
		property.Description = field.Help
		object.Properties[field.Key] = property
		if field.Required {
			object.Required = append(object.Required, field.Key)
		}
	}
	return object
}

func newTypeSchema(t reflect.Type, enum []string) schema {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return newTypeSchema(t.Elem(), enum)
	// Strict clients reject an object without declared properties, so free-form JSON is a string.
	case kind == reflect.String, t == reflect.TypeFor[json.RawMessage](), t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return schema{Type: "string", Enum: enum}
	case kind == reflect.Bool:
		return schema{Type: "boolean"}
	case kind == reflect.Int:
		return schema{Type: "integer"}
	case kind == reflect.Float64:
		return schema{Type: "number"}
	case kind == reflect.Slice:
		return schema{Type: "array", Items: new(newTypeSchema(t.Elem(), enum))}
	}
	return newObjectSchema(cmdline.Fields(t))
}

// A toolList drops idempotentHint. The SDK encodes its default for each
// tool, which would cost an agent over 200 tokens.
type toolList struct {
	*sdk.ListToolsResult
	Tools []listedTool `json:"tools"`
}

type listedTool struct {
	*sdk.Tool
	Annotations map[string]bool `json:"annotations"`
}

func (s *Server) filterToolList(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		all, ok := result.(*sdk.ListToolsResult)
		if !ok || err != nil {
			return result, err
		}
		list := &toolList{ListToolsResult: all}
		for _, definition := range all.Tools {
			if t := s.tools[definition.Name]; !t.isHidden {
				list.Tools = append(list.Tools, listedTool{definition, map[string]bool{"readOnlyHint": t.readOnly}})
			}
		}
		return list, nil
	}
}
