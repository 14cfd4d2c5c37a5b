package robots

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"example.com/glass/internal/base/fileio"
)

// A Pace is the shared rate limit state of one host. The zero Pace is a host never visited.
type Pace struct {
	Next        time.Time     `json:"next,omitzero"`    // the end of the interval after the last response
	LeasedUntil time.Time     `json:"taken,omitzero"`   // for a request in flight
	PausedUntil time.Time     `json:"paused,omitzero"`  // after a 429 or 503
	Penalty     time.Duration `json:"penalty,omitzero"` // the longer interval that follows a pause
}

// A Pacer stores each host's Pace for all clients that share a rate limit.
type Pacer interface {
	// Update calls update with the host's Pace and the store's own clock, and
	// saves the result to the millisecond or better, all as one atomic step.
	Update(ctx context.Context, host string, update func(p *Pace, now time.Time)) error
}

// paces holds the hosts that were visited recently.
type paces map[string]Pace

func (byHost paces) update(host string, update func(*Pace, time.Time)) (isChanged bool) {
	pace := byHost[host]
	update(&pace, time.Now())
	if isChanged = pace != byHost[host]; isChanged {
		byHost[host] = pace
	}
	return isChanged
}

func (byHost paces) evictIdle() {
	cutoff := time.Now().Add(-time.Minute)
	maps.DeleteFunc(byHost, func(_ string, p Pace) bool {
		return maxTime(p.Next, maxTime(p.LeasedUntil, p.PausedUntil)).Before(cutoff)
	})
}

type memoryPacer struct {
	mu                sync.Mutex
	paces             paces
	evictionThreshold int
}

// NewMemoryPacer stores the state in this process.
func NewMemoryPacer() Pacer { return &memoryPacer{paces: paces{}} }

func (m *memoryPacer) Update(_ context.Context, host string, update func(*Pace, time.Time)) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.paces) > m.evictionThreshold {
		m.paces.evictIdle()
		m.evictionThreshold = 2*len(m.paces) + 256
	}
	m.paces.update(host, update)
	return nil
}

const (
	paceFileVersion = 1
	lockRetryDelay  = 2 * time.Millisecond
)

type paceFile struct {
	Version int   `json:"version"`
	Hosts   paces `json:"hosts"`
}

type filePacer struct{ dir string }

// NewFilePacer shares the state among all processes that use dir, which it creates on first use.
func NewFilePacer(dir string) Pacer { return filePacer{dir} }

func (f filePacer) Update(ctx context.Context, host string, update func(*Pace, time.Time)) error {
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return err
	}
	// Hosts share 256 files under hashed names: the directory stays small and is no plain browsing history.
	hash := sha256.Sum256([]byte(host))
	path := filepath.Join(f.dir, fmt.Sprintf("%02x.json", hash[0]))
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, lockRetryDelay); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()

	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var file paceFile
	isCorrupt := json.Unmarshal(data, &file) != nil
	if file.Version > paceFileVersion {
		return fmt.Errorf("%s has version %d, from a newer glass; upgrade glass or delete the file", path, file.Version)
	}
	if isCorrupt || file.Hosts == nil {
		file.Hosts = paces{} // only a power failure corrupts the file, and every interval has elapsed by the restart
	}
	file.Version = paceFileVersion
	file.Hosts.evictIdle()
	if !file.Hosts.update(fmt.Sprintf("%x", hash[:12]), update) {
		return nil
	}
	if data, err = json.Marshal(file); err != nil {
		return err
	}
	return fileio.ReplaceWithoutSync(path, data, 0o600)
}
