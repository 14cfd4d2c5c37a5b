package mcp

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"example.com/glass/internal/action"
	"example.com/glass/internal/base/cmdline"
)

const maxSteps = 100

type batchInput struct {
	Steps []step `json:"steps" arg:"required"`
}

type step struct {
	Tool  string         `json:"tool" arg:"required"`
	Input jsontext.Value `json:"input" help:"a JSON object, such as {\"target\":\"e3\"}"`
}

func newBatchTool(tools map[string]*tool) *tool {
	return &tool{
		name: "batch", summary: "Run several tools in order, stopping at the first failure", fields: cmdline.Fields(reflect.TypeFor[batchInput]()),
		prepare: func(in input) (handler, error) {
			var steps []step
			if json.Unmarshal(in["steps"], &steps, json.RejectUnknownMembers(true)) != nil || len(steps) == 0 {
				return nil, errors.New(`steps must be a list such as [{"tool":"click","input":{"target":"e3"}}]`)
			}
			if len(steps) > maxSteps {
				return nil, fmt.Errorf("a batch takes at most %d steps, not %d; split it", maxSteps, len(steps))
			}
			handlers := make([]handler, len(steps))
			for i, s := range steps {
				var err error
				if handlers[i], err = s.prepare(tools); err != nil {
					return nil, fmt.Errorf("step %d: %w (no step was run)", i+1, err)
				}
			}
			return func(j *job) reply { return runSteps(j, steps, handlers) }, nil
		},
	}
}

func (s step) prepare(tools map[string]*tool) (handler, error) {
	t := tools[strings.ReplaceAll(s.Tool, "-", "_")]
	if t == nil {
		_, err := action.Lookup(s.Tool)
		return nil, err
	}
	// A user who reviews tool calls must see confirm as a separate call.
	if t.action == nil {
		return nil, fmt.Errorf("%s cannot be a step; call it by itself", t.name)
	}
	// The schema declares a string that holds the object; the object itself is accepted too.
	var encoded string
	if json.Unmarshal(s.Input, &encoded) == nil {
		s.Input = jsontext.Value(encoded)
	}
	in, err := t.parseInput(s.Input)
	if err != nil {
		return nil, err
	}
	if _, hasSession := in[sessionKey]; hasSession {
		return nil, errors.New("session belongs to the batch, not to a step")
	}
	return t.prepare(in)
}

func runSteps(j *job, steps []step, handlers []handler) (combined reply) {
	for i, handler := range handlers {
		heading := fmt.Sprintf("step %d of %d, %s", i+1, len(steps), steps[i].Tool)
		j.setStatus(heading)
		stepReply := handler(j)
		combined.parts = append(append(combined.parts, newTrustedPart(heading+":")), stepReply.parts...)
		if stepReply.failed {
			// This part comes first, so that pagination cannot defer it.
			combined.parts = append([]part{newTrustedPart("The batch stopped at " + heading + ". The steps before it have run; do not repeat them.")}, combined.parts...)
			combined.failed = true
			break
		}
	}
	return combined
}
