package daemon

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"example.com/glass/internal/action"
	"example.com/glass/internal/base/exitcode"
	"example.com/glass/internal/base/remedy"
)

// A record persists after a session that was not closed. Commands that omit their
// flags rely on that session's policy, so they must not start a less strict one.
type record struct {
	Version int        `json:"version"`
	Flags   flagValues `json:"flags,omitempty"`
	Ended   string     `json:"ended,omitempty"` // the cause; empty while it runs, and after a crash
}

func (p basePath) saveRecord(r record) error {
	r.Version = formatVersion
	encoded, _ := json.Marshal(r) // It holds only strings.
	return os.WriteFile(p.record(), encoded, 0o600)
}

// loadRecord returns the record of a session that is not running, or nil if there is none.
func (p basePath) loadRecord() (*record, error) {
	encoded, err := os.ReadFile(p.record())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var r record
	if err == nil {
		err = json.Unmarshal(encoded, &r)
	}
	if err == nil && r.Version > formatVersion {
		err = errors.New("a newer glass wrote it")
	}
	if err != nil {
		return nil, fmt.Errorf("session %q has ended, and its record cannot be read (%w); forget it with `glass --session %[1]s close`", p.name(), err)
	}
	if r.Ended == "" {
		r.Ended = "its process died"
		if log, err := os.Stat(p.crashLog()); err == nil && log.Size() > 0 {
			r.Ended += "; see " + p.crashLog()
		}
	}
	return &r, nil
}

// isRepeatedBy reports whether command has every flag that the session had.
func (r *record) isRepeatedBy(command Flags) bool {
	requested := command.getValues()
	return !slices.ContainsFunc(r.Flags.names(), func(flag string) bool {
		_, repeated := requested[flag]
		return !repeated && flag != "idle-timeout" && !slices.Contains(command.Off, flag)
	})
}

func (r *record) newEndedError(name string) error {
	restart := slices.Concat([]string{"glass", "--session", name}, r.Flags.formatAllArgs(), []string{"navigate", "URL"})
	return &action.Failure{Code: exitcode.Failed, Reason: remedy.SessionEnded, Message: fmt.Sprintf(
		"session %q has ended (%s), and its pages are gone. Start it again with its flags, or forget it:\n  %s\n  glass --session %[1]s close",
		name, r.Ended, FormatCommand(restart...))}
}
