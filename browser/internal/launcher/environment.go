package launcher

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
)

// inheritedVariables are the only variables passed to Chrome; others may contain credentials.
var inheritedVariables = []string{
	"PATH", "LANG", "LANGUAGE", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH",
	"CHROME_DEVEL_SANDBOX", "DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE",
	"SystemRoot", "SystemDrive", "ProgramFiles", "LocalAppData", "AppData", "UserProfile", "TEMP", "TMP",
}

func buildEnvironment(tempDir string) []string {
	var env []string
	for _, name := range inheritedVariables {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	home := os.Getenv("HOME")
	if runtime.GOOS != "linux" {
		return append(env, "HOME="+home, "TMPDIR="+os.TempDir())
	}
	// A temporary HOME hides the user's client certificates from Chrome, and
	// is deleted on exit.
	return append(env, "HOME="+tempDir, "TMPDIR="+tempDir, "DBUS_SESSION_BUS_ADDRESS=disabled:",
		"XAUTHORITY="+cmp.Or(os.Getenv("XAUTHORITY"), filepath.Join(home, ".Xauthority")))
}
