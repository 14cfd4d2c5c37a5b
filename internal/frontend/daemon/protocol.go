// Package daemon keeps a session running between commands, in a background
// process behind a Unix socket. An MCP server serves the control requests of the
// same socket, so that a person can answer its questions from a terminal.
package daemon

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"runtime/debug"
	"sync"

	"example.com/glass/browser"
	"example.com/glass/capability"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/version"
	"example.com/glass/internal/job/script"
	"example.com/glass/storagestate"
)

// formatVersion covers the messages on the socket and the record on disk.
const formatVersion = 1

// A request is one line of JSON from a command. All but opAnswer get one final reply.
type request struct {
	Version int `json:"version"`
	Op      op  `json:"op"`

	Handshake *handshake               `json:"join,omitempty"` // with a connection's first call
	Call      *action.Call             `json:"call,omitempty"`
	CanAsk    bool                     `json:"can_ask,omitempty"`
	ID        string                   `json:"id,omitempty"` // of a question
	Answer    *capability.Answer       `json:"answer,omitempty"`
	Host      string                   `json:"host,omitempty"`
	Text      string                   `json:"text,omitempty"`
	Token     *capability.Confirmation `json:"token,omitempty"`

	WithBrowsers bool                 `json:"with_browsers,omitempty"` // of opStatus
	Address      *BrowserAddress      `json:"address,omitempty"`
	Events       []browser.InputEvent `json:"events,omitempty"`
	IsDeclined   bool                 `json:"declined,omitempty"`
}

type op string

const (
	opCall          op = "call"
	opAnswer        op = "answer" // to a question of the running call; Answer is nil if there is no approver
	opStatus        op = "status"
	opAnswerPending op = "settle" // a pending question
	opAllowHost     op = "admit"
	opIssueToken    op = "mint"
	opPolicy        op = "policy"
	opExport        op = "export"
	opPreview       op = "preview"
	opStorageState  op = "storage_state"
	opRedact        op = "redact"

	// These require request.Address.
	opScreencast op = "screencast"
	opTakeOver   op = "take_over"
	opHandBack   op = "hand_back"
	opInput      op = "input"
)

// A handshake identifies a command's build and flags.
type handshake struct {
	Build   string   `json:"build"`
	Flags   Flags    `json:"flags"`
	Confirm []string `json:"confirm,omitempty"`
}

// A reply is one line of JSON to a command. An empty one acknowledges each
// connection, and one with a Question or a Frame is not final.
type reply struct {
	Question *capability.Question `json:"question,omitempty"`
	Frame    *browser.Frame       `json:"frame,omitempty"`
	Failure  *action.Failure      `json:"failure,omitempty"`
	Result   *action.Result       `json:"result,omitempty"`
	Status   *Status              `json:"status,omitempty"`
	Permits  bool                 `json:"permits,omitempty"`
	Export   *script.Export       `json:"export,omitempty"`
	Policy   json.RawMessage      `json:"policy,omitempty"`
	Text     string               `json:"text,omitempty"`

	StorageState *storagestate.State `json:"storage_state,omitempty"`
}

func newErrorReply(err error) reply {
	if err == nil {
		return reply{}
	}
	return reply{Failure: action.ClassifyError(err)}
}

// A jsonConn carries lines of JSON. One goroutine may receive while others send.
type jsonConn struct {
	net.Conn
	decoder *json.Decoder
	sendMu  sync.Mutex
}

func newJSONConn(conn net.Conn) *jsonConn {
	return &jsonConn{Conn: conn, decoder: json.NewDecoder(conn)}
}

func (l *jsonConn) send(message any) error {
	l.sendMu.Lock()
	defer l.sendMu.Unlock()
	encoder := json.NewEncoder(l.Conn)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(message)
}

// getBuildID distinguishes this binary from another, even one with the same version number.
var getBuildID = sync.OnceValue(func() string {
	name := version.Number
	if info, ok := debug.ReadBuildInfo(); ok {
		name += " " + info.Main.Version
	}
	path, _ := os.Executable() // On failure, only the versions are compared.
	if file, err := os.Stat(path); err == nil {
		name += fmt.Sprintf(" %d", file.Size())
	}
	return name
})
