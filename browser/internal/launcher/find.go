// Package launcher finds Chrome and runs it: its flags, its directories and its user.
package launcher

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/glass/internal/base/remedy"
)

// Binary is an installed Chrome.
type Binary struct {
	Path string
	// Shell is set if it is the headless shell, which starts in half the time
	// but has no window and reads no preferences.
	Shell bool
}

var shellNames = []string{"chromium-headless-shell", "chrome-headless-shell", "headless_shell", "headless-shell"}

func listFullChromeNames(goos string) []string {
	switch goos {
	case "darwin":
		return []string{"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome", "/Applications/Chromium.app/Contents/MacOS/Chromium", "chromium"}
	case "windows":
		names := []string{"chrome"}
		for _, variable := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
			if directory := os.Getenv(variable); filepath.IsAbs(directory) {
				names = append(names, filepath.Join(directory, `Google\Chrome\Application\chrome.exe`))
			}
		}
		return names
	}
	return []string{"chromium", "google-chrome", "google-chrome-stable", "chromium-browser", "chrome"}
}

// installCommand describes how to install Chrome on this system.
func installCommand() string {
	switch runtime.GOOS {
	case "darwin":
		return "brew install --cask google-chrome"
	case "windows":
		return "winget install Google.Chrome"
	}
	return "sudo apt-get install chromium chromium-headless-shell chromium-sandbox"
}

// findBinaries returns the Chrome at path, or with no path every installed Chrome.
// The headless shell comes first unless preferFull is set.
func findBinaries(path string, preferFull bool) (binaries []Binary, err error) {
	names := slices.Concat(shellNames, listFullChromeNames(runtime.GOOS))
	message := "Chrome is not installed"
	if path != "" {
		names, message = []string{path}, "Chrome was not found at "+path
	} else if preferFull {
		names = slices.Concat(listFullChromeNames(runtime.GOOS), shellNames)
	}
	for _, name := range names {
		found, err := exec.LookPath(name)
		// Only the caller may name a Chrome relative to the working directory.
		if err != nil || path == "" && !filepath.IsAbs(found) {
			continue
		}
		if found, err = filepath.Abs(found); err != nil {
			return nil, err
		}
		binary := Binary{Path: resolveWrapperScript(found), Shell: strings.Contains(filepath.Base(found), "headless")}
		if !slices.Contains(binaries, binary) {
			binaries = append(binaries, binary)
		}
	}
	if len(binaries) == 0 {
		return nil, newChromeError(remedy.ChromeNotFound, "%s. Install it with `%s`", message, installCommand())
	}
	return binaries, nil
}

// resolveWrapperScript skips the shell script that distributions put in front of Chromium,
// which is slow and adds flags and extensions of its own.
func resolveWrapperScript(path string) string {
	if binary, err := exec.LookPath(filepath.Join(filepath.Dir(path), "..", "lib", "chromium", filepath.Base(path))); err == nil {
		return binary
	}
	return path
}
