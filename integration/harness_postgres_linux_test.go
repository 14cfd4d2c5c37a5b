package integration

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// postgresServer is a temporary server that listens only on a Unix socket in dir.
type postgresServer struct {
	bin, dir string
	server   *exec.Cmd
}

// postgresUID is nobody, since PostgreSQL refuses to run as root.
const postgresUID = 65534

func startPostgres(t *testing.T) postgresServer {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if found == nil {
		t.Fatal("these tests need PostgreSQL: apt-get install postgresql")
	}
	dir, err := os.MkdirTemp("", "glass-pg-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	p := postgresServer{bin: filepath.Dir(found[len(found)-1]), dir: dir}
	if os.Geteuid() == 0 {
		if err := os.Chown(dir, postgresUID, postgresUID); err != nil {
			t.Fatal(err)
		}
	}
	if out, err := p.newCommand("initdb", "-D", "data", "-U", "glass", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v: %s", err, out)
	}
	p.start(t)
	return p
}

func (p *postgresServer) start(t *testing.T) {
	server := p.newCommand("postgres", "-D", "data", "-k", p.dir, "-c", "listen_addresses=", "-c", "fsync=off")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGQUIT)
		_ = server.Wait()
	})
	waitUntil(t, "PostgreSQL is up", func() bool {
		status, _ := os.ReadFile(filepath.Join(p.dir, "data", "postmaster.pid"))
		return bytes.Contains(status, []byte("\nready")) && bytes.HasPrefix(status, fmt.Appendln(nil, server.Process.Pid))
	})
	p.server = server
}

func (p postgresServer) newCommand(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(p.bin, name), args...)
	cmd.Dir, cmd.SysProcAttr = p.dir, &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: postgresUID, Gid: postgresUID}
	}
	return cmd
}

// createDatabase creates an empty database, and returns its --state flag.
func (p postgresServer) createDatabase(t *testing.T, name string) string {
	if out, err := p.newCommand("createdb", "-h", p.dir, "-U", "glass", name).CombinedOutput(); err != nil {
		t.Fatalf("createdb: %v: %s", err, out)
	}
	return "--state=postgres://glass:s3cret@/" + name + "?host=" + p.dir
}
