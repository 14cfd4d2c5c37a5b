package framework

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed all:testdata
var sources embed.FS

// A project is a directory of testdata, and the steps that build it.
type project struct {
	name         string
	packages     []string
	buildCommand []string // arguments of node; nil if the sources are served as they are
	hasMarkdown  bool     // its pages are generated Markdown files
}

var (
	nextProject      = project{name: "nextjs", packages: []string{"next@16.5.3", "react@19.3.1", "react-dom@19.3.1"}, buildCommand: []string{nextExecutable, "build"}}
	vitePressProject = project{name: "vitepress", packages: []string{"vitepress@1.6.4"}, buildCommand: []string{"node_modules/vitepress/bin/vitepress.js", "build"}, hasMarkdown: true}
	docsifyProject   = project{name: "docsify", packages: []string{"docsify@5.1.0"}, hasMarkdown: true}
)

const nextExecutable = "node_modules/next/dist/bin/next"

// build returns the directory of the built project. It is cached by the digest of the sources and packages.
func (p project) build(ctx context.Context) (string, error) {
	files, err := p.listFiles()
	if err != nil {
		return "", err
	}
	cacheDirectory, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	digest := sha256.Sum256(fmt.Append(nil, p.packages, files))
	directory := filepath.Join(cacheDirectory, "glass-test", fmt.Sprintf("%s-%.8x", p.name, digest))
	completionMarker := filepath.Join(directory, ".built")
	if _, err := os.Stat(completionMarker); err == nil {
		return directory, nil
	}
	for name, content := range files {
		path := filepath.Join(directory, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return "", err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return "", err
		}
	}
	commands := [][]string{append([]string{"npm", "install", "--prefix", directory, "--ignore-scripts", "--no-audit", "--no-fund"}, p.packages...)}
	if p.buildCommand != nil {
		commands = append(commands, append([]string{"node"}, p.buildCommand...))
	}
	for _, args := range commands {
		if output, err := newCommand(ctx, directory, "nice", args...).CombinedOutput(); err != nil {
			return "", fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, output)
		}
	}
	return directory, os.WriteFile(completionMarker, nil, 0o600)
}

// listFiles returns the content of each source file, by its path in the project.
func (p project) listFiles() (map[string]string, error) {
	root, files := "testdata/"+p.name, map[string]string{}
	for id := 1; p.hasMarkdown && id <= pageCount; id++ {
		var markdown strings.Builder
		fmt.Fprintf(&markdown, "# Page %d\n\n", id)
		for _, row := range listRows(id) {
			fmt.Fprintf(&markdown, "## %s\n\n<p class=\"item\"><b class=\"name\">%[1]s</b> <span class=\"price\">%s</span></p>\n\n", row.Name, row.Price)
		}
		files[fmt.Sprintf("%d.md", id)] = markdown.String()
	}
	return files, fs.WalkDir(sources, root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := sources.ReadFile(path)
		files[strings.TrimPrefix(path, root+"/")] = string(content)
		return err
	})
}

func newCommand(ctx context.Context, directory, name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, name, args...)
	command.Dir, command.Env = directory, append(os.Environ(), "NEXT_TELEMETRY_DISABLED=1")
	return command
}
