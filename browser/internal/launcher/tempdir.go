package launcher

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"
)

// TempDir is a temporary directory that Chrome can write to. If its process is
// killed, the next NewTempDir removes it.
type TempDir struct {
	Dir          string
	root         string
	lock         *flock.Flock
	unprivileged bool
}

// NewTempDir makes a directory under base, or under the system's temporary directory
// if base is "". With unprivileged, the directory belongs to Nobody.
func NewTempDir(base string, unprivileged bool) (*TempDir, error) {
	if base == "" && unprivileged {
		base = "/tmp" // Root's own TMPDIR may be inaccessible to other users.
	}
	base = cmp.Or(base, os.TempDir())
	prefix := fmt.Sprintf("glass-chrome-%d-", os.Geteuid())
	removeStaleTempDirs(filepath.Join(base, prefix+"*"))
	root, err := os.MkdirTemp(base, prefix)
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary directory for Chrome: %w", err)
	}
	d := &TempDir{Dir: filepath.Join(root, "d"), root: root, lock: flock.New(filepath.Join(root, "lock")), unprivileged: unprivileged}
	if err := d.initialize(); err != nil {
		d.Remove()
		return nil, fmt.Errorf("cannot prepare a temporary directory for Chrome: %w", err)
	}
	return d, nil
}

// initialize writes the pid file only after locking, so that removeStaleTempDirs
// skips a directory that is still being created.
func (d *TempDir) initialize() error {
	if err := d.lock.Lock(); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(d.root, "pid"), []byte(strconv.Itoa(os.Getpid())), 0o600); err != nil {
		return err
	}
	if err := os.Mkdir(d.Dir, 0o700); err != nil {
		return err
	}
	return d.ChownToChromeUser()
}

// ChownToChromeUser transfers ownership of the directory's contents to Chrome's user.
func (d *TempDir) ChownToChromeUser() error {
	if !d.unprivileged {
		return nil
	}
	if err := os.Chmod(d.root, 0o711); err != nil {
		return err
	}
	// os.Root prevents Chrome from redirecting this with a symbolic link.
	root, err := os.OpenRoot(d.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return root.Lchown(path, NobodyUID, NobodyUID)
	})
}

// Remove deletes the directory.
func (d *TempDir) Remove() {
	// A killed process can still complete a pending write.
	for attempt := 0; os.RemoveAll(d.Dir) != nil && attempt < 50; attempt++ {
		time.Sleep(5 * time.Millisecond)
	}
	_ = d.lock.Close()
	_ = os.RemoveAll(d.root)
}

func removeStaleTempDirs(pattern string) {
	roots, _ := filepath.Glob(pattern)
	for _, root := range roots {
		if _, err := os.Lstat(filepath.Join(root, "pid")); err != nil {
			continue
		}
		lock := flock.New(filepath.Join(root, "lock"), flock.SetFlag(os.O_RDONLY))
		if abandoned, _ := lock.TryLock(); abandoned {
			_ = lock.Close()
			_ = os.RemoveAll(root)
		}
	}
}
