package mcp

import (
	"bytes"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"pgregory.net/rapid"

	"example.com/glass/capability"
	"example.com/glass/internal/action"
	"example.com/glass/internal/app"
	"example.com/glass/internal/security/policy"
	"example.com/glass/internal/security/redact"
)

// These tests use unexported API and no Chrome. The others are in package integration.

func newServer(t *testing.T, lifetime time.Duration) (*Server, *bytes.Buffer) {
	t.Setenv("GLASS_HOME", t.TempDir())
	dir, log := t.TempDir(), new(bytes.Buffer)
	p, err := policy.Load(policy.Flags{Preset: "untrusted-mcp", AllowHost: []string{"example.com"}}, dir)
	if err != nil {
		t.Fatal(err)
	}
	runtime, err := app.New(app.Config{Policy: p, Dir: dir, Agent: true}, new(redact.Redactor))
	if err != nil {
		t.Fatal(err)
	}
	runtime.Gate = capability.NewGate(capability.Config{Policy: p, Lifetime: lifetime})
	s := New(Config{Runner: action.Config{Runtime: runtime}, Log: log})
	t.Cleanup(s.Close)
	return s, log
}

// connectClient returns a function that calls a tool, and returns its text and whether it succeeded.
func connectClient(t *testing.T, s *Server) func(string, map[string]string) (string, bool) {
	clientTransport, serverTransport := sdk.NewInMemoryTransports()
	if _, err := s.protocol.Connect(t.Context(), serverTransport, nil); err != nil {
		t.Fatal(err)
	}
	client, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), clientTransport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	return func(name string, arguments map[string]string) (string, bool) {
		result, err := client.CallTool(t.Context(), &sdk.CallToolParams{Name: name, Arguments: arguments})
		if err != nil {
			return err.Error(), false
		}
		return result.Content[0].(*sdk.TextContent).Text, !result.IsError
	}
}

func TestPanicsAreLoggedAndRecovered(t *testing.T) {
	s, log := newServer(t, 0)
	s.addTools(&tool{name: "early", prepare: func(input) (handler, error) { panic("early detail") }},
		&tool{name: "late", prepare: func(input) (handler, error) { return func(*job) reply { panic("late detail") }, nil }})
	call := connectClient(t, s)
	for _, name := range []string{"early", "late", "late"} {
		if text, ok := call(name, nil); ok || !strings.Contains(text, "internal error") || strings.Contains(text, "detail") || !strings.Contains(log.String(), name+" detail") {
			t.Errorf("%s returned %q, and logged %q", name, text, log)
		}
	}
	if text, ok := call("close", nil); !ok {
		t.Errorf("the session no longer works: %s", text)
	}
}

func TestAnExpiredTokenIsRefused(t *testing.T) {
	for lifetime, expected := range map[time.Duration]bool{time.Hour: true, time.Millisecond: false} {
		s, _ := newServer(t, lifetime)
		token := s.config.Runner.Gate.IssueToken(capability.Confirmation{Capability: capability.Evaluate})
		time.Sleep(2 * time.Millisecond)
		if text, ok := connectClient(t, s)("confirm", map[string]string{"capability": "evaluate", "token": token}); ok != expected {
			t.Errorf("with a lifetime of %s: %s", lifetime, text)
		}
	}
}

func TestSessionsAreLimitedAcrossClients(t *testing.T) {
	s, _ := newServer(t, 0)
	for n := range maxSessions + 1 {
		if text, ok := connectClient(t, s)("sessions", map[string]string{"do": "open"}); ok != (n < maxSessions) {
			t.Errorf("session %d: %s", n+1, text)
		}
	}
}

func TestSplitPartsPreservesContent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOf(rapid.Custom(func(t *rapid.T) part {
			if rapid.IntRange(0, 5).Draw(t, "kind") == 0 {
				return part{image: new(action.Image)}
			}
			return part{text: strings.Repeat(rapid.String().Draw(t, "text"), rapid.IntRange(1, 400).Draw(t, "times"))}
		})).Draw(t, "parts")
		flatten := func(parts []part) (text string) {
			for _, p := range parts {
				if text += p.text; p.image != nil {
					text += "[image]"
				}
			}
			return text
		}
		var actual string
		for remaining := parts; len(remaining) > 0; {
			var first []part
			first, remaining = splitParts(remaining, 2*imageCost)
			text := flatten(first)
			if len(first) == 0 || !utf8.ValidString(text) || len(text) > 2*imageCost/letterCost*2 {
				t.Fatalf("invalid chunk: %q", text)
			}
			actual += text
		}
		if actual != flatten(parts) {
			t.Fatal("the concatenated chunks differ from the input")
		}
	})
}

func FuzzForwardMessages(f *testing.F) {
	for _, seed := range []string{`{"jsonrpc":"2.0","id":1,"method":"ping"}`, "[]\n[1]\nnull", "\ufeff{}\r\n", `[{"jsonrpc":"2.0","method":"x"}] x`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		var forwarded, rejected bytes.Buffer
		if err := forwardMessages(strings.NewReader(stream), &forwarded, &rejected); err != nil {
			t.Fatal(err)
		}
		lines := 0
		for line := range strings.Lines(stream) {
			if strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")) != "" {
				lines++
			}
		}
		if handled := strings.Count(forwarded.String()+rejected.String(), "\n"); handled != lines {
			t.Errorf("%d of %d lines were forwarded or rejected", handled, lines)
		}
	})
}
