package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const maxMessageBytes = sdk.DefaultMaxRequestBodyBytes

// ServeStdio serves one client until it closes in, or ctx ends. Each write to out must be atomic, as a file's is.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	messages, messageWriter := io.Pipe()
	go func() { messageWriter.CloseWithError(forwardMessages(in, messageWriter, out)) }()
	transport := orderedTransport{&sdk.IOTransport{Reader: messages, Writer: nopWriteCloser{out}}, &s.requestSequencer}
	connection, err := s.protocol.Connect(context.WithoutCancel(ctx), transport, nil)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { messageWriter.Close() })()
	if err := connection.Wait(); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

type nopWriteCloser struct{ io.Writer }

func (nopWriteCloser) Close() error { return nil }

// forwardMessages copies valid JSON-RPC lines to messages. It answers other lines with
// a parse error on out, because the SDK would close the connection.
func forwardMessages(in io.Reader, messages, out io.Writer) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxMessageBytes)
	for lines.Scan() {
		var err error
		switch line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff"))); {
		case len(line) == 0:
		case isMessage(line):
			_, err = messages.Write(append(slices.Clip(line), '\n'))
		default:
			_, err = io.WriteString(out, `{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"each line must be one JSON-RPC 2.0 message"}}`+"\n")
		}
		if err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("the client sent a message of more than %d MiB", maxMessageBytes>>20)
	}
	return lines.Err()
}

func isMessage(line []byte) bool {
	messages := []json.RawMessage{line}
	if !json.Valid(line) || line[0] == '[' && json.Unmarshal(line, &messages) != nil {
		return false
	}
	for _, message := range messages {
		if _, err := jsonrpc.DecodeMessage(message); err != nil {
			return false
		}
	}
	return len(messages) > 0
}

// requestSequencer preserves the order of tool calls. The SDK runs each in its own
// goroutine, so a call is delayed until the previous one is in a session's queue.
type requestSequencer struct {
	latest atomic.Pointer[sequencedRequest]
}

type sequencedRequest struct {
	key            sdk.RequestExtra // its address identifies the request in a handler
	enqueued       context.Context
	signalEnqueued context.CancelFunc
}

func (a *requestSequencer) awaitPrevious(request *jsonrpc.Request) {
	if previous := a.latest.Load(); previous != nil {
		<-previous.enqueued.Done()
	}
	next := new(sequencedRequest)
	// The timeout covers a request that the SDK rejects before it reaches a handler.
	next.enqueued, next.signalEnqueued = context.WithTimeout(context.Background(), time.Second)
	request.Extra = &next.key
	a.latest.Store(next)
}

func (a *requestSequencer) markEnqueued(key *sdk.RequestExtra) {
	if latest := a.latest.Load(); latest != nil && key == &latest.key {
		latest.signalEnqueued()
	}
}

type orderedTransport struct {
	sdk.Transport
	requestSequencer *requestSequencer
}

func (t orderedTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	connection, err := t.Transport.Connect(ctx)
	return orderedConnection{connection, t.requestSequencer}, err
}

type orderedConnection struct {
	sdk.Connection
	requestSequencer *requestSequencer
}

func (c orderedConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok && request.Method == "tools/call" {
		c.requestSequencer.awaitPrevious(request)
	}
	return message, err
}
