package capability

import (
	"embed"

	"github.com/chromedp/cdproto/fetch"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
)

// Script is JavaScript that was compiled into the program. It can be created only
// from embedded files, so no text from a caller or a page can become one.
type Script struct{ source []byte }

// EmbeddedScript returns the script at path in files. It panics if there is none.
func EmbeddedScript(files embed.FS, path string) Script {
	source, err := files.ReadFile(path)
	if err != nil {
		panic(err)
	}
	return Script{source}
}

// MarshalText returns the script's source.
func (s Script) MarshalText() ([]byte, error) { return s.source, nil }

// ScriptLoad is Runtime.evaluate with a Script.
type ScriptLoad struct {
	Script  Script `json:"expression"`
	Context string `json:"uniqueContextId,omitempty"`
}

// ScriptCall is Runtime.callFunctionOn with a Script. Arguments are data.
type ScriptCall struct {
	Script        Script                  `json:"functionDeclaration"`
	Context       string                  `json:"uniqueContextId,omitempty"`
	Arguments     []*runtime.CallArgument `json:"arguments"`
	ReturnByValue bool                    `json:"returnByValue"`
	AwaitPromise  bool                    `json:"awaitPromise"`

	Serialization *runtime.SerializationOptions `json:"serializationOptions,omitempty"`
}

// ScriptOnStart is Page.addScriptToEvaluateOnNewDocument with a Script.
type ScriptOnStart struct {
	Script         Script `json:"source"`
	WorldName      string `json:"worldName"`
	RunImmediately bool   `json:"runImmediately"`
}

// embeddedScriptMethod matches the only parameter types whose content glass fixes, so that
// they need no capability. An interface would also match a type that embeds one.
func embeddedScriptMethod(params any) (method string, ok bool) {
	switch params.(type) {
	case ScriptLoad:
		return runtime.CommandEvaluate, true
	case ScriptCall:
		return runtime.CommandCallFunctionOn, true
	case ScriptOnStart:
		return cdppage.CommandAddScriptToEvaluateOnNewDocument, true
	case PersistedQueryNotFound:
		return fetch.CommandFulfillRequest, true
	}
	return "", false
}
