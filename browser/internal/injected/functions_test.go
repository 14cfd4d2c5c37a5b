package injected

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

func findAll(pattern string, text []byte) (captures []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
		captures = append(captures, string(match[1]))
	}
	return captures
}

func TestBindingsMatchBundleExports(t *testing.T) {
	var bindings, exports []string
	sourcePaths, _ := filepath.Glob("*.go")
	for _, path := range sourcePaths {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		bindings = append(bindings, findAll(`(?:Function|Traversal)\[.*\] += "(\w+)"`, source)...)
	}
	for _, name := range []string{"dist/library.js", "dist/extraction.js"} {
		bundle, err := files.ReadFile(name)
		objects := findAll(`\.pageFunctions,\{([^}]*)\}`, bundle)
		if err != nil || len(objects) != 1 {
			t.Fatalf("%s assigns to pageFunctions %d times, expected once (read error: %v)", name, len(objects), err)
		}
		exports = append(exports, findAll(`(\w+):`, []byte(objects[0]))...)
	}
	slices.Sort(bindings)
	slices.Sort(exports)
	if !slices.Equal(bindings, exports) {
		t.Errorf("bindings and exports differ\nbindings: %v\nexports:  %v", bindings, exports)
	}
}
