package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"example.com/glass/internal/action"
	"example.com/glass/internal/frontend/daemon"
	"example.com/glass/internal/frontend/mcp"
)

const (
	tokenVariable  = "GLASS_MCP_TOKEN"
	minTokenLength = 16
)

type mcpFlags struct {
	MCP       bool   `json:"mcp,omitempty" help:"serve an agent over MCP, on stdin and stdout"`
	Listen    string `json:"listen,omitempty" value:"[HOST:]PORT" help:"the address for serve, or the port for dashboard; with --mcp, serve over HTTP, with the bearer token GLASS_MCP_TOKEN or else a new one"`
	ConfirmBy string `json:"confirm_by,omitempty" enum:"person|client" help:"with --mcp: client, if it shows a person every tool call, makes the call of confirm the confirmation"`
}

func (f mcpFlags) validateMCPFlags() error {
	if !f.MCP && (f.Listen != "" || f.ConfirmBy != "") {
		return action.UsageError(errors.New("--listen and --confirm-by require --mcp"))
	}
	return nil
}

func (inv *invocation) serveMCP(ctx context.Context) error {
	name := cmp.Or(inv.Session, "mcp-"+strconv.Itoa(os.Getpid()))
	runner, done, err := inv.openRunner(runnerMode{session: name, agent: true})
	if err != nil {
		return err
	}
	defer done()
	server := mcp.New(mcp.Config{Runner: runner.Config, ConfirmByClient: inv.ConfirmBy == "client", Log: inv.stderr})
	defer server.Close()
	closeControl, err := inv.openControlSocket(name, daemon.Control{Runtime: runner.Runtime, AllowHost: server.AllowHost, ListRunners: server.ListRunners})
	if err != nil {
		return err
	}
	defer closeControl()
	if inv.Listen != "" {
		return inv.serveHTTP(ctx, server)
	}
	if term.IsTerminal(int(inv.stdin.Fd())) {
		inv.warn("waiting for an MCP client on stdin; `glass mcp-config CLIENT` prints a client's configuration")
	}
	messages := os.Stdout
	os.Stdout = inv.stderr // A library that prints to stdout must not corrupt the stream.
	return server.ServeStdio(ctx, inv.stdin, messages)
}

func (inv *invocation) serveHTTP(ctx context.Context, server *mcp.Server) error {
	token := strings.TrimSpace(os.Getenv(tokenVariable))
	if token != "" && len(token) < minTokenLength {
		return action.UsageError(fmt.Errorf("%s is too short; use at least %d characters, or unset it to get a new token", tokenVariable, minTokenLength))
	}
	listener, err := inv.openListener()
	if err != nil {
		return err
	}
	if token == "" {
		token = rand.Text()
		fmt.Fprintf(inv.stderr, "Authorization: Bearer %s\n", token)
	}
	fmt.Fprintln(inv.stderr, "serving MCP at", "http://"+listener.Addr().String()+"/mcp")
	return server.ServeStreamable(ctx, listener, token)
}
