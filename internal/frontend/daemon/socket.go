package daemon

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"example.com/glass/internal/base/statedir"
)

// maxSocketPath is the longest socket address that every system accepts.
const maxSocketPath = 103

var (
	errNotRunning = errors.New("it is not running")
	errNameInUse  = errors.New("a session or server with this name is running already")
)

// A basePath is the path of a session's files, without their extensions.
type basePath string

func getSessionsDirectory() (string, error) {
	dir, err := statedir.Dir()
	return filepath.Join(dir, "sessions"), err
}

func getBasePath(name string) (basePath, error) {
	if err := statedir.ValidateName("session", name); err != nil {
		return "", err
	}
	dir, err := getSessionsDirectory()
	return basePath(filepath.Join(dir, name)), err
}

func (p basePath) name() string     { return filepath.Base(string(p)) }
func (p basePath) socket() string   { return string(p) + ".sock" }
func (p basePath) record() string   { return string(p) + ".json" }
func (p basePath) crashLog() string { return string(p) + ".crash" }

// getSocketAddress returns a path to the socket that is short enough to bind or dial. A
// long path is replaced by a symlink, so the socket stays in its private directory.
func (p basePath) getSocketAddress() (_ *net.UnixAddr, release func(), err error) {
	if len(p.socket()) <= maxSocketPath {
		return &net.UnixAddr{Name: p.socket(), Net: "unix"}, func() {}, nil
	}
	symlinkDir, err := os.MkdirTemp(shortTempDir, "glass-")
	if err == nil {
		release = func() { _ = os.RemoveAll(symlinkDir) }
		if err = os.Symlink(filepath.Dir(string(p)), filepath.Join(symlinkDir, "s")); err != nil {
			release()
		}
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s is too long for a socket, and a shorter symlink cannot be created (%w); set a shorter GLASS_HOME", p.socket(), err)
	}
	return &net.UnixAddr{Name: filepath.Join(symlinkDir, "s", filepath.Base(p.socket())), Net: "unix"}, release, nil
}

// dial fails with errNotRunning if nothing listens.
func (p basePath) dial() (*jsonConn, error) {
	if _, err := os.Lstat(p.socket()); errors.Is(err, fs.ErrNotExist) {
		return nil, errNotRunning
	}
	address, release, err := p.getSocketAddress()
	if err != nil {
		return nil, err
	}
	defer release()
	conn, err := net.DialUnix("unix", nil, address)
	switch {
	case errors.Is(err, errRefused), errors.Is(err, fs.ErrNotExist):
		return nil, errNotRunning
	case err != nil:
		return nil, fmt.Errorf("cannot reach session %q: %w", p.name(), err)
	}
	return newJSONConn(conn), nil
}

// runIfNotListening calls change if no process listens on p, under a lock that blocks other starts.
func (p basePath) runIfNotListening(change func() error) error {
	dir, err := statedir.MakeSubdir("sessions")
	if err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	if err := errors.Join(os.Chmod(dir, 0o700), lock.Lock()); err != nil {
		return fmt.Errorf("%w; set GLASS_HOME to a writable directory that you own", err)
	}
	defer lock.Close()
	running, err := p.dial()
	if err == nil {
		_ = running.Close()
		return errNameInUse
	} else if !errors.Is(err, errNotRunning) {
		return err
	}
	return change()
}

// removeFiles removes a session's files.
func (p basePath) removeFiles() {
	for _, path := range []string{p.record(), p.crashLog(), p.socket()} {
		_ = os.Remove(path) // Most of them do not exist.
	}
}

// listen binds the socket. Of several concurrent callers, all but one get errNameInUse.
func (p basePath) listen() (listener *net.UnixListener, err error) {
	err = p.runIfNotListening(func() error {
		address, release, err := p.getSocketAddress()
		if err != nil {
			return err
		}
		defer release()
		_ = os.Remove(p.socket()) // A crash may have left it.
		if listener, err = net.ListenUnix("unix", address); err != nil {
			return fmt.Errorf("%w; set GLASS_HOME to a writable local directory", err)
		}
		listener.SetUnlinkOnClose(false)
		_ = os.Chmod(p.socket(), 0o600) // The directory's mode restricts access on every system.
		return nil
	})
	return listener, err
}
