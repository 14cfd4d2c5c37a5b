package scrape

import (
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFileNamesAreLocalAndDistinct(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		paths := rapid.SliceOfNDistinct(rapid.StringMatching(`(/|\.\.|a|A|%2e|%2f|%00|\\|\?|#|é|\.html|x{200}){0,5}`), 2, 2, rapid.ID).Draw(t, "paths")
		first, second := getFileName("https://a.example/"+paths[0], "", 1), getFileName("https://a.example/"+paths[1], "", 1)
		if !filepath.IsLocal(first) || strings.Count(filepath.ToSlash(first), "/") != 1 || len(filepath.Base(first)) > 255 || strings.EqualFold(first, second) {
			t.Fatalf("got %q and %q", first, second)
		}
	})
}
