package cli

import (
	"cmp"
	"fmt"

	"example.com/glass/internal/action"
	"example.com/glass/internal/base/httplistener"
	"example.com/glass/internal/frontend/daemon"
)

// openListener opens the address of --listen, or else any free port on loopback.
func (inv *invocation) openListener() (*httplistener.Listener, error) {
	listener, err := httplistener.Listen(cmp.Or(inv.Listen, "0"))
	if err != nil {
		return nil, action.UsageError(fmt.Errorf("--listen: %w", err))
	}
	if !listener.IsLoopback() {
		inv.warn("other machines can connect, and HTTP is not encrypted; use a network that you trust, or a proxy with TLS")
	}
	return listener, nil
}

// openControlSocket lets a person answer a server's questions. A failure is an error only if --session named the socket.
func (inv *invocation) openControlSocket(name string, control daemon.Control) (closeSocket func(), err error) {
	server, err := daemon.Listen(name, control)
	switch {
	case err == nil:
		return server.Close, nil
	case inv.Session != "":
		return nil, action.UsageError(err)
	}
	inv.warn("`glass approve` and `glass token` cannot reach this server: " + err.Error())
	return func() {}, nil
}
