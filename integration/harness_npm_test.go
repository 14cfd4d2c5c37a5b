package integration

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// npmInstall installs pinned packages in the user cache unless they are present, and returns the directory.
func npmInstall(packages ...string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	directory := filepath.Join(cache, "glass-test", fmt.Sprintf("npm-%.8x", sha256.Sum256([]byte(strings.Join(packages, " ")))))
	if _, err := os.Stat(filepath.Join(directory, "node_modules", ".package-lock.json")); err == nil {
		return directory, nil // npm writes that file last.
	}
	install := exec.Command("npm", append([]string{"install", "--prefix", directory, "--ignore-scripts", "--no-audit", "--no-fund"}, packages...)...)
	if out, err := install.CombinedOutput(); err != nil {
		return "", fmt.Errorf("npm install: %w\n%s", err, out)
	}
	return directory, nil
}

// bundlePages installs packages, bundles entryPoints against them with esbuild, and returns a handler for /bundles/.
func bundlePages(t *testing.T, packages []string, entryPoints ...string) http.Handler {
	t.Helper()
	directory, err := npmInstall(append(slices.Clone(packages), "esbuild@0.28.2")...)
	if err != nil {
		t.Fatal(err)
	}
	modules, outputDirectory := filepath.Join(directory, "node_modules"), t.TempDir()
	flags := []string{"--bundle", "--minify", "--jsx=automatic", "--loader:.png=dataurl", "--loader:.ttf=dataurl", "--outdir=" + outputDirectory}
	build := exec.Command(filepath.Join(modules, ".bin", "esbuild"), append(flags, entryPoints...)...)
	build.Env = append(os.Environ(), "NODE_PATH="+modules)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("esbuild: %v\n%s", err, out)
	}
	return http.StripPrefix("/bundles", http.FileServer(http.Dir(outputDirectory)))
}
