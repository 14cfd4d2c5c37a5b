package integration

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
)

var cdpClientPackages = []string{"playwright-core@1.66.1", "puppeteer-core@26.3.0", "@playwright/mcp@0.0.88"}

// installCDPClients returns the node_modules directory of cdpClientPackages.
func installCDPClients(t testing.TB) string {
	directory, err := npmInstall(cdpClientPackages...)
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(directory, "node_modules")
}

// startServe runs `glass serve` until the test ends, and returns its URL.
func (cli *cliRunner) startServe(args ...string) string {
	cli.t.Helper()
	cmd := cli.newCommand(append([]string{"serve"}, args...)...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		cli.t.Fatal(err)
	}
	cli.t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt) // It may have failed to start serving.
		if err := cmd.Wait(); err != nil || cli.t.Failed() {
			cli.t.Errorf("glass serve ended with %v:\n%s", err, &stderr)
		}
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		cli.t.Fatal("glass serve printed no URL")
	}
	return strings.TrimSpace(line)
}

// A rawCDPClient sends one command at a time, and keeps the events that it has received.
type rawCDPClient struct {
	t      testing.TB
	conn   *websocket.Conn
	lastID int
	events []string
}

func dialCDP(t testing.TB, address string) *rawCDPClient {
	conn, _, err := websocket.Dial(t.Context(), address, nil) //nolint:bodyclose // Dial closes the body.
	if err != nil {
		t.Fatal(err)
	}
	conn.SetReadLimit(-1)
	t.Cleanup(func() { _ = conn.CloseNow() })
	return &rawCDPClient{t: t, conn: conn}
}

// call returns the JSON of the command's reply.
func (c *rawCDPClient) call(session, method, params string) string {
	c.t.Helper()
	c.lastID++
	err := c.conn.Write(c.t.Context(), websocket.MessageText, fmt.Appendf(nil, `{"id":%d,"sessionId":%q,"method":%q,"params":%s}`, c.lastID, session, method, params))
	for err == nil {
		var data []byte
		if _, data, err = c.conn.Read(c.t.Context()); bytes.HasPrefix(data, fmt.Appendf(nil, `{"id":%d,`, c.lastID)) {
			return string(data)
		}
		c.events = append(c.events, string(data))
	}
	c.t.Fatalf("%s: %v", method, err)
	return ""
}

// mustCall returns the string member key of the command's result.
func (c *rawCDPClient) mustCall(session, method, params, key string) string {
	c.t.Helper()
	reply := c.call(session, method, params)
	if !strings.Contains(reply, `"result":`) {
		c.t.Fatalf("%s: %s", method, reply)
	}
	return findJSONString(reply, key)
}

func findJSONString(text, key string) string {
	_, rest, _ := strings.Cut(text, `"`+key+`":"`)
	value, _, _ := strings.Cut(rest, `"`)
	return value
}

// assertRefused expects an error of glass that contains reason.
func (c *rawCDPClient) assertRefused(session, method, params, reason string) {
	c.t.Helper()
	if reply := c.call(session, method, params); !strings.Contains(reply, `"message":"glass: `) || !strings.Contains(reply, reason) {
		c.t.Errorf("%s %s gave %s, expected a refusal with %q", method, params, reply, reason)
	}
}

// openTab returns the session of a new blank tab.
func (c *rawCDPClient) openTab() string {
	targetID := c.mustCall("", "Target.createTarget", `{"url":"about:blank"}`, "targetId")
	return c.mustCall("", "Target.attachToTarget", `{"flatten":true,"targetId":"`+targetID+`"}`, "sessionId")
}

// waitForEvent returns the first event that contains all of texts.
func (c *rawCDPClient) waitForEvent(texts ...string) (event string) {
	waitUntil(c.t, fmt.Sprint("an event has ", texts), func() bool {
		c.call("", "Browser.getVersion", "{}")
		for _, candidate := range slices.Backward(c.events) {
			if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(candidate, text) }) {
				event = candidate
			}
		}
		return event != ""
	})
	return event
}
