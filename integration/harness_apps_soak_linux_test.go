//go:build soak

package integration

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// The account that the launcher creates in each application. The password is also JupyterLab's token.
const (
	applicationUser     = "tester"
	applicationPassword = "Test-pass-12345"
)

// An application is a running instance of Gitea, JupyterLab or WordPress, with new data.
type application struct {
	URL           string
	dataDirectory string
}

// startApplication starts "gitea", "jupyterlab" or "wordpress" until the test ends. Call it where runInNamespace has returned true.
// GLASS_TEST_APPS names the launcher, a Bash script that defines start_NAME and stop_daemons, and APPS_DIRECTORY its installation.
func startApplication(t *testing.T, name string) application {
	launcher := os.Getenv("GLASS_TEST_APPS")
	if os.Getenv(namespaceVariable) == "" {
		t.Fatal("startApplication requires runInNamespace, since the applications have a published password")
	}
	runIP(t, "link set lo up\n")
	parent := cmp.Or(os.Getenv("APPS_DIRECTORY"), filepath.Join(os.TempDir(), "glass-apps"))
	directory, err := os.MkdirTemp(parent, "test-")
	if err == nil {
		err = os.Symlink(filepath.Join(parent, "install"), filepath.Join(directory, "install"))
	}
	if err != nil {
		t.Fatalf("APPS_DIRECTORY must name the directory in which `%s install` has run: %v", launcher, err)
	}
	runLauncher := func(commands string) {
		cmd := exec.Command("bash", "-c", `source "$1"; mkdir -p "$APPS_DIRECTORY"/{data,run,logs}; `+commands, "bash", launcher)
		cmd.Env = append(os.Environ(), "APPS_DIRECTORY="+directory)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", commands, err, out)
		}
	}
	t.Cleanup(func() {
		runLauncher("stop_daemons")
		_ = os.RemoveAll(directory) // It is only test data.
	})
	if name == "wordpress" {
		runLauncher("start_mariadb")
	}
	runLauncher("start_" + name)
	port := map[string]string{"gitea": "21001", "jupyterlab": "21002", "wordpress": "21003"}[name]
	return application{URL: "http://127.0.0.1:" + port, dataDirectory: filepath.Join(directory, "data")}
}

// runWithApplications is runInNamespace for a test that calls startApplication. It skips the test without GLASS_TEST_APPS.
func runWithApplications(t *testing.T) bool {
	if os.Getenv("GLASS_TEST_APPS") == "" {
		t.Skip("set GLASS_TEST_APPS to the launcher of Gitea, JupyterLab and WordPress")
	}
	return runInNamespace(t)
}
