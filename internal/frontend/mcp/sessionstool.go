package mcp

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/glass/internal/base/cmdline"
	"example.com/glass/internal/base/sanitize"
	"example.com/glass/internal/base/statedir"
)

var operationField = cmdline.Field{Key: "do", Flag: "do", Enum: []string{"list", "open", "close"}, Type: reflect.TypeFor[string]()}

// newSessionsTool returns the only tool without prepare: it runs outside any session.
func newSessionsTool() *tool {
	return &tool{name: "sessions", summary: "List, open or close isolated browsers, for parallel work", fields: []cmdline.Field{operationField}}
}

func (s *Server) manageSessions(caller client, in input) (*sdk.CallToolResult, error) {
	do, doErr := in.takeText(operationField.Key)
	name, nameErr := in.takeText(sessionKey)
	if err := cmp.Or(doErr, nameErr, operationField.CheckEnum(cmp.Or(do, "list"))); err != nil {
		return nil, err
	}
	runOperation := s.sessions.formatList
	switch do {
	case "open":
		runOperation = s.sessions.openNamed
	case "close":
		runOperation = s.sessions.closeNamed
	}
	text, err := runOperation(caller, name)
	return newTrustedReply(text).toToolResult(), err
}

func (t *sessionTable) formatList(caller client, handle string) (string, error) {
	t.mu.Lock()
	visibleSessions := t.listVisibleLocked(caller, handle)
	t.mu.Unlock()
	var lines []string
	for _, s := range visibleSessions {
		origin, _ := s.runner.PageIdentity()
		lines = append(lines, s.name+": "+cmp.Or(sanitize.Truncate(s.runner.RedactSecrets(origin), 300), "no page"))
	}
	if caller == nil && lines == nil {
		return "this connection keeps no state, so only a session that you name can be shown", nil
	}
	return cmp.Or(strings.Join(lines, "\n"), errNoSession.Error()), nil
}

func (t *sessionTable) openNamed(caller client, name string) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	isInUse := func(name string) bool {
		return slices.ContainsFunc(t.listVisibleLocked(caller, name), func(s *clientSession) bool { return s.name == name })
	}
	for n := 1; name == ""; n++ {
		if candidate := "s" + strconv.Itoa(n); !isInUse(candidate) {
			name = candidate
		}
	}
	if err := statedir.ValidateName("session", name); err != nil {
		return "", err
	}
	if isInUse(name) {
		return "", fmt.Errorf("the session %s is open already; choose another name", name)
	}
	s, err := t.startLocked(caller, name)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf(`opened; pass "session":%q with each call`, s.name), nil
}

func (t *sessionTable) closeNamed(caller client, name string) (string, error) {
	t.mu.Lock()
	s, err := t.findLocked(caller, name)
	t.mu.Unlock()
	if err != nil {
		return "", err
	}
	t.closeIf(func(other *clientSession) bool { return other == s })
	<-s.Done()
	return "closed " + s.name, nil
}
