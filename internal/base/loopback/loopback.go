// Package loopback opens the listeners through which a person or a program controls glass,
// and lets every glass process recognize their ports, so that no page can reach one.
package loopback

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

// A Listener is a TCP listener on 127.0.0.1 whose port [IsReserved] reports.
type Listener struct {
	net.Listener
	marker net.Listener
}

// Listen opens port, or a free port if that is 0, and reserves it until Close or the end of the process.
func Listen(port uint16) (*Listener, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(int(port)))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another port, or 0 for any free one", err)
	}
	l := &Listener{Listener: listener}
	address := getMarkerAddress(l.Port())
	if filepath.IsAbs(address) {
		_ = os.Remove(address) // A killed process may have left it.
	}
	if l.marker, err = net.Listen("unix", address); err != nil {
		_ = listener.Close()
		return nil, fmt.Errorf("cannot hide port %d from the browsers of glass: %w", l.Port(), err)
	}
	go l.drainMarker()
	return l, nil
}

// getMarkerAddress returns the Unix socket that marks port as reserved. It must not depend on GLASS_HOME or
// TMPDIR, which differ between processes. On Linux it is abstract, and so has the same scope as the port.
func getMarkerAddress(port uint16) string {
	name := "glass-control-port-" + strconv.Itoa(int(port))
	switch runtime.GOOS {
	case "linux":
		return "@" + name
	case "windows":
		return filepath.Join(os.Getenv("LOCALAPPDATA"), name)
	}
	return "/tmp/" + name
}

func (l *Listener) drainMarker() {
	for {
		conn, err := l.marker.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err == nil {
			_ = conn.Close()
		}
	}
}

// Port returns the listener's TCP port.
func (l *Listener) Port() uint16 { return netip.MustParseAddrPort(l.Addr().String()).Port() }

// Close closes the listener, and then releases the reservation.
func (l *Listener) Close() error { return errors.Join(l.Listener.Close(), l.marker.Close()) }

// IsReserved reports whether a connection to destination could reach a Listener of any process. It is true if that cannot be determined.
func IsReserved(destination netip.AddrPort) bool {
	if addr := destination.Addr().Unmap(); !addr.IsLoopback() && !addr.IsUnspecified() {
		return false
	}
	conn, err := net.Dial("unix", getMarkerAddress(destination.Port()))
	if err == nil {
		_ = conn.Close()
		return true
	}
	// Windows uses a different errno, with the same text.
	return !errors.Is(err, fs.ErrNotExist) && !strings.Contains(err.Error(), "refused")
}
