package hostguard

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"example.com/glass/internal/base/remedy"
)

const (
	reasonSuspended  = "all connections are suspended until `glass resume`"
	reasonPublicPage = "it is reachable only if you open it yourself, or while every tab shows a private page"

	maxFailures = 1024
)

// A Block is the error for a host that the guard does not allow.
type Block struct {
	Host   string
	Port   uint16
	Reason string

	code     string
	remedies []remedy.Remedy
}

func (b *Block) Error() string { return "blocked " + b.Host + ": " + b.Reason }

// ReasonCode returns "host_blocked", "private_address" or "stopped".
func (b *Block) ReasonCode() string { return cmp.Or(b.code, remedy.HostBlocked) }

// Remedies returns the changes of Rules that together allow the host, if there are any.
func (b *Block) Remedies() []remedy.Remedy { return slices.Clone(b.remedies) }

func (e endpoint) newBlock(code, reason string, remedies ...remedy.Remedy) *Block {
	return &Block{Host: e.host, Port: e.port, Reason: reason, code: code, remedies: remedies}
}

func (e endpoint) newPrivateBlock(addr netip.Addr, detail string) *Block {
	return e.newBlock(remedy.PrivateAddress, unwrapIPv4(addr).String()+" is not a public address, and "+detail,
		remedy.New(remedy.AllowPrivate, newHostPrefix(addr).String()))
}

// A ConfigError reports settings that the guard cannot start with.
type ConfigError struct {
	Reason   string
	remedies []remedy.Remedy
}

func (e *ConfigError) Error() string { return e.Reason }

// ReasonCode returns "invalid_config".
func (e *ConfigError) ReasonCode() string { return remedy.InvalidConfig }

// Remedies returns the changes that together make the settings valid.
func (e *ConfigError) Remedies() []remedy.Remedy { return slices.Clone(e.remedies) }

// StrictRemedies returns what strict Rules need in order to allow address, or nil
// if address has no host.
func StrictRemedies(address string) []remedy.Remedy {
	u, _ := ParseURL(address)
	target, networked, err := parseEndpoint(u)
	if !networked || err != nil {
		return nil
	}
	strict := &Guard{rules: Rules{Strict: true}}
	return strict.newAllowlistBlock(target, asPage).remedies
}

// A DialError is the failure of a connection that the guard allowed.
type DialError struct {
	Address string // host:port
	Err     error
}

func (e *DialError) Unwrap() error { return e.Err }

// ReasonCode returns "connection_failed".
func (e *DialError) ReasonCode() string { return remedy.ConnectionFailed }

func (e *DialError) Error() string {
	if upstream, ok := errors.AsType[*upstreamError](e.Err); ok {
		return "cannot reach " + e.Address + ": " + upstream.Error()
	}
	if dns, ok := errors.AsType[*net.DNSError](e.Err); ok {
		if dns.IsNotFound {
			return "DNS lookup failed: no host is named " + dns.Name + "; check the spelling"
		}
		return "DNS lookup of " + dns.Name + " failed: " + dns.Err
	}
	if timeout, ok := errors.AsType[net.Error](e.Err); ok && timeout.Timeout() {
		return "the connection to " + e.Address + " timed out"
	}
	// Windows uses a different errno, with the same text.
	if strings.Contains(e.Err.Error(), "refused") {
		return "connection refused by " + e.Address + "; check that the server is running on that port"
	}
	return "cannot reach " + e.Address + ": " + e.Err.Error()
}

func newNoSuchHostError(target endpoint) error {
	return &net.DNSError{Err: "no such host", Name: target.host, IsNotFound: true}
}

// LastFailure returns the *Block or *DialError of the last connection to u's host
// and port, or nil if it succeeded. Chrome reports the same error for every proxy
// failure; the cause is recorded before Chrome reports it.
func (g *Guard) LastFailure(u *url.URL) error {
	target, networked, err := parseEndpoint(u)
	if !networked || err != nil {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if err, ok := g.failures[target]; ok {
		return err
	}
	return g.olderFailures[target]
}

// recordResult stores the result of a dial, and returns err as a *Block or *DialError.
func (g *Guard) recordResult(target endpoint, err error) error {
	// Chrome's own background traffic is redirected to glass.invalid, and is not reported.
	if isInDomain(target.host, "glass.invalid") || errors.Is(err, context.Canceled) {
		return err
	}
	block, blocked := errors.AsType[*Block](err)
	if err != nil && !blocked {
		err = &DialError{Address: target.String(), Err: err}
	}
	g.mu.Lock()
	if len(g.failures) >= maxFailures {
		g.olderFailures, g.failures = g.failures, map[endpoint]error{}
	}
	g.failures[target] = err
	g.mu.Unlock()
	if blocked && g.onBlock != nil {
		g.onBlock(block)
	}
	return err
}
