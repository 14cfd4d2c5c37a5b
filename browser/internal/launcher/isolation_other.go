//go:build !linux

package launcher

import (
	"os"
	"os/exec"
)

// listIsolations returns the isolations to try, strongest first.
func listIsolations(config Config, sandbox bool) []Isolation {
	if os.Geteuid() != 0 {
		return []Isolation{{Sandbox: sandbox}}
	}
	if config.Strict && config.Profile == "" {
		return []Isolation{{Sandbox: sandbox, Unprivileged: true}, {Sandbox: sandbox}}
	}
	return []Isolation{{Sandbox: sandbox}}
}

// namespaces exist only on Linux.
type namespaces struct{}

func (*namespaces) configure(*exec.Cmd, Isolation, []Proxy) error { return nil }
func (*namespaces) moveProxies([]Proxy) error                     { return nil }
func (*namespaces) close()                                        {}
