// Package injected embeds the scripts that glass runs in a page. Their source is
// the ES modules in src, which go generate bundles into dist.
package injected

import (
	"embed"
	"sync"

	"example.com/glass/capability"
)

//go:generate go run ./bundle

//go:embed dist/*.js
var files embed.FS

func loadScript(path string) func() capability.Script {
	return sync.OnceValue(func() capability.Script { return capability.EmbeddedScript(files, path) })
}

var (
	// StartupScript runs in every document before the page's own scripts.
	StartupScript = loadScript("dist/startup.js")
	// HookScript runs in the main world, and in dedicated workers. It tracks their timers.
	HookScript = loadScript("dist/hook.js")
	// QueryWorkerScript evaluates to the JSON of a worker's Activity.
	QueryWorkerScript = loadScript("dist/query-worker.js")
	// LibraryScript defines the page functions. A page that is only scraped does not load it.
	LibraryScript = loadScript("dist/library.js")
	// ExtractionScript defines the page function that reads rows.
	ExtractionScript = loadScript("dist/extraction.js")
	// CallScript calls a page function by name.
	CallScript = loadScript("dist/call.js")
	// PingScript does nothing; its reply shows that the thread is responsive.
	PingScript = loadScript("dist/ping.js")
	// SerializeValueScript converts its receiver to a JSON value.
	SerializeValueScript = loadScript("dist/serialize.js")
)
