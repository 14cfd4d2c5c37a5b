package storagestate

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/glass/internal/base/origin"
)

func parseJSON(text string) (*State, error) {
	state := new(State)
	err := json.Unmarshal([]byte(text), state, jsontext.AllowInvalidUTF8(true), json.MatchCaseInsensitiveNames(true))
	// The library's messages can quote a value.
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		return nil, fmt.Errorf("%s has the wrong JSON type for Playwright's storage state", mismatch.JSONPointer)
	} else if malformed, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fmt.Errorf("line %d: invalid JSON; save the state again", 1+strings.Count(text[:min(int(malformed.ByteOffset), len(text))], "\n"))
	} else if err != nil {
		return nil, err
	}
	if state.Cookies == nil && state.Origins == nil {
		return nil, errors.New(`the JSON object has neither "cookies" nor "origins", so it is not Playwright's storage state`)
	}
	for i := range state.Cookies {
		if err := state.Cookies[i].canonicalize(); err != nil {
			return nil, fmt.Errorf("/cookies/%d: %w", i, err)
		}
	}
	for i := range state.Origins {
		if state.Origins[i].Origin, err = origin.Parse(strings.TrimSpace(state.Origins[i].Origin)); err != nil {
			return nil, fmt.Errorf("/origins/%d: expected an origin such as https://example.com", i)
		}
	}
	return state, nil
}

// EncodeJSON returns s in Playwright's format, where an unspecified SameSite is Lax.
func (s *State) EncodeJSON() ([]byte, error) {
	encoded := State{slices.Clone(s.Cookies), s.Origins}
	for i := range encoded.Cookies {
		encoded.Cookies[i].SameSite = cmp.Or(encoded.Cookies[i].SameSite, "Lax")
	}
	text, err := json.Marshal(encoded, jsontext.AllowInvalidUTF8(true), jsontext.WithIndent("  "))
	return append(text, '\n'), err
}
