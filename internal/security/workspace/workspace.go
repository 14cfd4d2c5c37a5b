// Package workspace decides which local files a call may read and write, and opens them.
package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/glass/capability"
	"example.com/glass/internal/base/statedir"
)

// OutputDirectory is the only directory of the workspace in which an agent creates files.
const OutputDirectory = "glass-output"

// Config describes a workspace.
type Config struct {
	Root string // --workspace, or "" for Dir
	Dir  string // the current directory
	// Confined restricts paths to the workspace.
	Confined bool
	// Agent is set when paths come over MCP. It implies Confined, and forbids overwriting.
	Agent       bool
	PolicyFiles []string
	// StorageStatePath is the file of --storage-state, which is as inaccessible as PolicyFiles.
	StorageStatePath string
	// Opens reports whether a rule allows a path outside the workspace for one of purposes.
	Opens func(path string, purposes ...string) bool
	// Check returns an error if a rule denies path for purpose.
	Check func(path, purpose string) error
}

// A Workspace applies a Config.
type Workspace struct {
	Config
	root string // "" if there is none
}

// New resolves the workspace's root.
func New(config Config) (*Workspace, error) {
	w := &Workspace{Config: config}
	w.Confined = w.Confined || w.Agent
	if config.Root != "" {
		w.root = resolvePath(config.Dir, config.Root)
		if info, err := os.Stat(w.root); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("--workspace %s is not a directory; create it, or name another", config.Root)
		}
	} else if w.Confined {
		dir := resolvePath(config.Dir, ".")
		userHome, _ := os.UserHomeDir()
		if dir != filepath.Dir(dir) && (userHome == "" || !containsPath(dir, resolvePath(dir, userHome))) {
			w.root = dir
		}
	}
	return w, nil
}

// Allow resolves path against dir, and returns it if it may be used for a purpose
// such as "upload". Open the result with a method of w, which follows no link created since.
func (w *Workspace) Allow(dir, path, purpose string) (string, error) {
	if w.Agent && w.root != "" {
		dir = w.root
	}
	// The gate decides uploads and downloads, because their rules also match the origin.
	if c := capability.Capability(purpose); w.Check != nil && c != capability.Upload && c != capability.Download {
		if err := w.Check(makeAbsolute(dir, path), purpose); err != nil {
			return "", err
		}
	}
	if !w.Confined {
		return makeAbsolute(dir, path), nil
	}
	resolved := resolvePath(dir, path)
	if reason := w.findDenialReason(resolved, purpose); reason != "" {
		return "", NewRefusal(purpose, path, reason)
	}
	return resolved, nil
}

// NewRefusal returns the error with which the workspace denies path for purpose.
func NewRefusal(purpose, path, reason string) error {
	return &capability.Refusal{Request: capability.Request{Action: purpose, Path: path}, Verdict: capability.Deny, Source: "workspace", Reason: reason}
}

func (w *Workspace) findDenialReason(path, purpose string) string {
	if stateDir, err := statedir.Dir(); err == nil && containsPath(resolvePath(w.Dir, stateDir), path) {
		return "glass's own home directory is not accessible"
	}
	if strings.EqualFold(filepath.Base(path), "glass.toml") || slices.ContainsFunc(w.PolicyFiles, func(file string) bool { return containsPath(resolvePath(w.Dir, file), path) }) {
		return "policy files are not accessible"
	}
	if w.StorageStatePath != "" && containsPath(resolvePath(w.Dir, w.StorageStatePath), path) {
		return "the storage state is not accessible"
	}
	if info, err := os.Lstat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return "it is a broken link or a special file"
	}
	relative, isInside := w.makeRelative(path)
	switch {
	case w.Opens != nil && w.Opens(path, purpose):
		return ""
	case w.root == "":
		return "there is no workspace, because glass was started in / or the home directory; pass --workspace DIRECTORY"
	case !isInside:
		return "it is outside the workspace " + w.root + "; move it there, or pass --workspace"
	case relative != "." && strings.Contains("/"+filepath.ToSlash(relative), "/."):
		return "files and directories whose names start with a dot are not accessible"
	}
	return ""
}

// ResolveDirectory returns the directory for a call's new files: requested, or else dir.
// For an agent it is always OutputDirectory.
func (w *Workspace) ResolveDirectory(dir, requested, purpose string) (string, error) {
	if w.Agent {
		requested = OutputDirectory
	} else if _, isInside := w.makeRelative(resolvePath(dir, ".")); requested == "" && w.Root != "" && !isInside {
		requested = w.root
	}
	return w.Allow(dir, requested, purpose)
}

func (w *Workspace) makeRelative(path string) (relative string, isInside bool) {
	relative, err := filepath.Rel(w.root, path)
	return relative, err == nil && w.root != "" && filepath.IsLocal(relative)
}

func makeAbsolute(dir, path string) string {
	if relative, ok := strings.CutPrefix(path, "~/"); ok {
		if userHome, err := os.UserHomeDir(); err == nil {
			return filepath.Join(userHome, relative)
		}
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// resolvePath follows the symbolic links in the longest existing prefix of path.
func resolvePath(dir, path string) string {
	path = makeAbsolute(dir, path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolvePath(dir, parent), filepath.Base(path))
	}
	return path
}

// containsPath reports whether path is, or is below, ancestor. It ignores case and compares
// file identity, because a file system can accept several spellings of one name.
func containsPath(ancestor, path string) bool {
	ancestorInfo, ancestorErr := os.Stat(ancestor)
	for {
		if info, err := os.Stat(path); strings.EqualFold(ancestor, path) || ancestorErr == nil && err == nil && os.SameFile(ancestorInfo, info) {
			return true
		}
		if path == filepath.Dir(path) {
			return false
		}
		path = filepath.Dir(path)
	}
}
