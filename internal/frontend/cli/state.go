package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/glass/internal/action"
	"example.com/glass/internal/base/fileio"
	"example.com/glass/internal/base/sanitize"
	"example.com/glass/storagestate"
)

type saveStateInput struct {
	File      string `json:"file" arg:"required" help:"written in Playwright's format, or as a Netscape cookie file if it ends in .txt"`
	Overwrite bool   `json:"overwrite,omitempty" help:"replace the file if it exists"`
}

type savedState struct {
	File        string `json:"file"`
	CookieCount int    `json:"cookies"`
	OriginCount int    `json:"origins"`
}

func init() {
	register(command{name: "state save", group: "set-up", summary: "Save a session's cookies and local storage, for --storage-state", example: "--session work state save auth.json"}, saveState)
}

func saveState(ctx context.Context, inv *invocation, in saveStateInput) error {
	if _, err := os.Lstat(in.File); err == nil && !in.Overwrite {
		return action.UsageError(fmt.Errorf("%s exists; name another file, or pass --overwrite", in.File))
	}
	state, err := inv.readStorageState(ctx)
	if err != nil {
		return err
	}
	content, err := state.EncodeJSON()
	if err != nil {
		return err
	}
	if strings.EqualFold(filepath.Ext(in.File), ".txt") {
		if len(state.Origins) > 0 {
			inv.warn("a cookies.txt has no local storage; name a .json file to save that too")
		}
		content, state.Origins = state.EncodeNetscape(), nil
	}
	if len(state.Cookies)+len(state.Origins) == 0 {
		return errors.New("the browser has no cookies or local storage, so nothing was saved; sign in first")
	}
	if err := writePrivateFile(in.File, content, in.Overwrite); err != nil {
		return err
	}
	saved := savedState{in.File, len(state.Cookies), len(state.Origins)}
	if inv.JSON {
		return inv.printJSON(saved)
	}
	fmt.Fprintf(inv.stdout, "saved %s (cookies: %d, origins with local storage: %d)\n", sanitize.Line(in.File), saved.CookieCount, saved.OriginCount)
	return nil
}

// readStorageState reads the state of a running session, or else of the browser that the flags select.
func (inv *invocation) readStorageState(ctx context.Context) (*storagestate.State, error) {
	if inv.Session == "" && (inv.Profile != "" || inv.Attach || inv.StorageState != "") {
		runner, done, err := inv.openRunner(runnerMode{})
		if err != nil {
			return nil, err
		}
		defer done()
		b, err := runner.Browser(ctx)
		if err != nil {
			return nil, err
		}
		return b.StorageState(ctx)
	}
	if inv.Session == "" {
		return nil, action.UsageError(errors.New("state save needs a browser that is signed in: pass --session NAME, --profile NAME or --attach"))
	}
	live, err := inv.findLiveSessions(ctx)
	if err != nil {
		return nil, err
	}
	return live[0].GetStorageState(ctx)
}

// writePrivateFile writes a file that only its owner can read.
func writePrivateFile(path string, content []byte, overwrite bool) error {
	const mode = 0o600
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil {
		err = file.Close()
	} else if overwrite && errors.Is(err, fs.ErrExist) {
		if info, statErr := os.Stat(path); statErr != nil || !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a regular file; name another", path)
		}
		err = os.Chmod(path, mode) // Replace keeps the mode of an existing file.
	}
	if err != nil {
		return err
	}
	return fileio.Replace(path, content, mode)
}
