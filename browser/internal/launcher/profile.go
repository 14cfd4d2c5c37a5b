package launcher

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"example.com/glass/internal/base/remedy"
	"example.com/glass/internal/base/statedir"
	"example.com/glass/internal/base/suggest"
)

const profileVersion = 1

// profile is a named profile that this process holds.
type profile struct {
	dir         string
	userDataDir string // Chrome's own directory
	lock        *flock.Flock
}

// profileMetadata is the file profile.json.
type profileMetadata struct {
	Version   int `json:"version"`
	HolderPID int `json:"holder"` // the process that opened it last
}

func openProfile(name string) (*profile, error) {
	if err := statedir.ValidateName("profile", name); err != nil {
		return nil, err
	}
	dir, err := statedir.MakeSubdir("profiles", name)
	if err != nil {
		return nil, err
	}
	p := &profile{dir: dir, userDataDir: filepath.Join(dir, "chrome"), lock: flock.New(filepath.Join(dir, "lock"))}
	if err := p.acquire(name); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (p *profile) acquire(name string) error {
	isLocked, err := p.lock.TryLock()
	if err != nil {
		return fmt.Errorf("cannot lock profile %q: %w", name, err)
	}
	path := filepath.Join(p.dir, "profile.json")
	var metadata profileMetadata
	if saved, err := os.ReadFile(path); err == nil {
		_ = json.Unmarshal(saved, &metadata) // A partially written file is overwritten below.
	}
	if !isLocked {
		return remedy.NewError(remedy.ProfileInUse, fmt.Sprintf("profile %q is in use by process %d; wait for it or close its session, or use another profile", name, metadata.HolderPID))
	}
	if metadata.Version > profileVersion {
		return fmt.Errorf("profile %q was made by a newer glass (format %d); upgrade glass", name, metadata.Version)
	}
	// We hold the profile, so Chrome's own locks are left from a crash. Without
	// its saved tabs, Chrome restores the last run's cookies and nothing else.
	for _, stale := range []string{"SingletonLock", "SingletonSocket", "SingletonCookie", "Default/Sessions"} {
		if err := os.RemoveAll(filepath.Join(p.userDataDir, stale)); err != nil {
			return err
		}
	}
	return os.WriteFile(path, fmt.Appendf(nil, `{"version":%d,"holder":%d}`, profileVersion, os.Getpid()), 0o600)
}

func (p *profile) close() {
	if p != nil {
		_ = p.lock.Close()
	}
}

// Profiles lists the named profiles.
func Profiles() ([]string, error) {
	dir, err := statedir.Dir()
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(filepath.Join(dir, "profiles"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

// DeleteProfile removes a named profile that is not in use.
func DeleteProfile(name string) error {
	names, err := Profiles()
	if err != nil {
		return err
	}
	for _, known := range names {
		if known == name {
			p, err := openProfile(name)
			if err != nil {
				return err
			}
			err = os.RemoveAll(p.userDataDir)
			p.close()
			return errors.Join(err, os.RemoveAll(p.dir))
		}
	}
	return suggest.Unknown("profile", name, names)
}
