package main

import (
	"bytes"
	"os"
	"testing"
)

func TestDistMatchesSource(t *testing.T) {
	files, err := buildScripts("..")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		if committed, err := os.ReadFile(file.Path); err != nil || !bytes.Equal(committed, file.Contents) {
			t.Errorf("%s is stale (read error: %v); run go generate ./browser/internal/injected", file.Path, err)
		}
	}
	if entries, err := os.ReadDir("../dist"); err != nil || len(entries) != len(files) {
		t.Errorf("dist has %d files (read error: %v), expected %d", len(entries), err, len(files))
	}
}
