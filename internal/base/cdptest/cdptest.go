// Package cdptest is a fake Chrome for unit tests. It serves CDP on a loopback WebSocket, with one blank tab.
package cdptest

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/net/websocket"
)

// The ids of the fake's tab.
const (
	TabSession  = "session-1"
	MainFrameID = "frame-1"
)

// A Command is one message that the fake has received.
type Command struct {
	ID      int64           `json:"id"`
	Session string          `json:"sessionId"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params"`
}

// A Handler returns the JSON result of a command, or "" to leave it unanswered.
type Handler func(Command) string

// Chrome answers every command with an empty result, unless a Handler is set for its method.
type Chrome struct {
	// Endpoint is the address to attach to.
	Endpoint string

	mu       sync.Mutex
	conn     *websocket.Conn
	handlers map[string]Handler
	commands []Command
}

// Start serves a fake Chrome until the test ends.
func Start(t testing.TB) *Chrome {
	c := &Chrome{}
	c.handlers = map[string]Handler{
		"Target.setAutoAttach": func(command Command) string {
			if command.Session == "" {
				c.Emit("", "Target.attachedToTarget", fmt.Sprintf(`{"sessionId":%q,"targetInfo":{"targetId":%q,"type":"page","url":"about:blank"}}`, TabSession, MainFrameID))
			}
			return "{}"
		},
		"Page.navigate": func(command Command) string {
			var params struct{ URL string }
			_ = json.Unmarshal(command.Params, &params) // An empty URL fails the test's assertions.
			c.CommitNavigation(params.URL)
			return "{}"
		},
		"Runtime.callFunctionOn": func(Command) string {
			return `{"result":{"type":"string","deepSerializedValue":{"type":"string","value":"{}"}}}`
		},
	}
	server := httptest.NewServer(websocket.Server{Handler: c.serve})
	t.Cleanup(server.Close)
	c.Endpoint = "ws" + strings.TrimPrefix(server.URL, "http")
	return c
}

func (c *Chrome) serve(conn *websocket.Conn) {
	c.mu.Lock()
	c.conn = conn
	c.mu.Unlock()
	for {
		var command Command
		if websocket.JSON.Receive(conn, &command) != nil {
			return
		}
		c.mu.Lock()
		c.commands = append(c.commands, command)
		handler := c.handlers[command.Method]
		c.mu.Unlock()
		result := "{}"
		if handler != nil {
			result = handler(command)
		}
		if result != "" {
			c.send(fmt.Sprintf(`{"id":%d,"sessionId":%q,"result":%s}`, command.ID, command.Session, result))
		}
	}
}

func (c *Chrome) send(message string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = websocket.Message.Send(c.conn, message) // The client may have disconnected.
}

// Handle sets the handler of a method.
func (c *Chrome) Handle(method string, handler Handler) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.handlers[method] = handler
}

// Emit sends an event with JSON params.
func (c *Chrome) Emit(session, method, params string) {
	c.send(fmt.Sprintf(`{"sessionId":%q,"method":%q,"params":%s}`, session, method, params))
}

// CommitNavigation sends the events of loading an empty page in the tab.
func (c *Chrome) CommitNavigation(address string) {
	c.Emit(TabSession, "Page.frameNavigated", fmt.Sprintf(`{"frame":{"id":%q,"url":%q}}`, MainFrameID, address))
	c.Emit(TabSession, "Runtime.executionContextCreated", fmt.Sprintf(`{"context":{"id":1,"name":"glass","uniqueId":%q,"auxData":{"frameId":%q}}}`, address, MainFrameID))
	c.Emit(TabSession, "Page.frameStoppedLoading", fmt.Sprintf(`{"frameId":%q}`, MainFrameID))
}

// Commands returns the received commands that have a method.
func (c *Chrome) Commands(method string) []Command {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.commands), func(command Command) bool { return command.Method != method })
}
