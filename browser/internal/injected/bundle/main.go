// Command bundle builds the page scripts in src/entry into dist. It runs in the directory of package injected.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

func main() {
	files, err := buildScripts(".")
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range files {
		if err := os.WriteFile(file.Path, file.Contents, 0o644); err != nil { //nolint:gosec // Generated source files are world-readable.
			log.Fatal(err)
		}
	}
}

// buildScripts returns the minified script for each entry point under packageDirectory.
func buildScripts(packageDirectory string) ([]api.OutputFile, error) {
	packageDirectory, err := filepath.Abs(packageDirectory)
	if err != nil {
		return nil, err
	}
	declarations := api.BuildOptions{
		AbsWorkingDir: packageDirectory, Outdir: "dist", MinifyWhitespace: true, MinifyIdentifiers: true, MinifySyntax: true,
		// Runtime.callFunctionOn takes a bare function declaration, so these get no wrapper and no "use strict".
		EntryPoints: []string{"src/entry/call.js", "src/entry/serialize.js", "src/entry/ping.js", "src/entry/query-worker.js"}, TsconfigRaw: "{}",
	}
	bundles := declarations
	bundles.EntryPoints = []string{"src/entry/startup.js", "src/entry/hook.js", "src/entry/library.js", "src/entry/extraction.js"}
	bundles.Bundle, bundles.Format = true, api.FormatIIFE

	var files []api.OutputFile
	for _, options := range []api.BuildOptions{declarations, bundles} {
		result := api.Build(options)
		if messages := append(result.Errors, result.Warnings...); len(messages) > 0 {
			return nil, errors.New(strings.Join(api.FormatMessages(messages, api.FormatMessagesOptions{}), ""))
		}
		files = append(files, result.OutputFiles...)
	}
	return files, nil
}
