package action

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"

	"example.com/glass/hostguard"
	"example.com/glass/internal/security/workspace"
)

// unconfinableCDPMethods have Chrome write to or load a directory, or carry commands that glass does not see.
var unconfinableCDPMethods = []string{
	"Browser.setDownloadBehavior", "Page.setDownloadBehavior", "Extensions.loadUnpacked",
	"Target.sendMessageToTarget", "Target.exposeDevToolsProtocol", "Target.openDevTools",
}

// confineCDPCommand applies the workspace to every local path in a raw command,
// and returns params with each file to upload replaced by its staged copy.
func (e *callContext) confineCDPCommand(ctx context.Context, method string, params jsontext.Value) (jsontext.Value, error) {
	if !e.Workspace.Confined {
		return params, nil
	}
	if slices.Contains(unconfinableCDPMethods, method) {
		return nil, workspace.NewRefusal("cdp", "", method+" cannot be confined to the workspace; to save a file, use download")
	}
	return e.confineCDPValue(ctx, "", params)
}

// confineCDPValue confines the value of the parameter key. It matches keys and
// URL schemes at any depth, so that it also covers methods that Chrome adds later.
func (e *callContext) confineCDPValue(ctx context.Context, key string, value jsontext.Value) (_ jsontext.Value, err error) {
	switch kind := value.Kind(); {
	case key == "files" || key == "paths":
		var paths []string
		if err := json.Unmarshal(value, &paths); err != nil {
			return nil, UsageError(fmt.Errorf("the parameter %s must be an array of strings", key))
		}
		if paths, err = e.allowUploads(paths); err == nil && len(paths) > 0 {
			paths, err = e.tab.StageUpload(ctx, paths...)
		}
		if err != nil {
			return nil, err
		}
		return json.Marshal(paths)
	case kind == '{':
		var members map[string]jsontext.Value
		if err := json.Unmarshal(value, &members); err != nil {
			return nil, UsageError(err)
		}
		for name, member := range members {
			if members[name], err = e.confineCDPValue(ctx, name, member); err != nil {
				return nil, err
			}
		}
		return json.Marshal(members)
	case kind == '[':
		var elements []jsontext.Value
		if err := json.Unmarshal(value, &elements); err != nil {
			return nil, UsageError(err)
		}
		for i, element := range elements {
			if elements[i], err = e.confineCDPValue(ctx, key, element); err != nil {
				return nil, err
			}
		}
		return json.Marshal(elements)
	case kind == '"':
		var text string
		if err := json.Unmarshal(value, &text); err != nil {
			return nil, UsageError(err)
		}
		urls := []string{text}
		if key == "data" { // A text/uri-list drag item has one URL on each line.
			urls = strings.Split(text, "\n")
		}
		for _, candidate := range urls {
			if err := e.checkFileURL(candidate); err != nil {
				return nil, err
			}
		}
	}
	return value, nil
}

// checkFileURL returns an error if text is a file: URL that the workspace does not allow.
func (e *callContext) checkFileURL(text string) error {
	// URL parsers ignore these characters in and before a scheme.
	normalized := strings.NewReplacer("\t", "", "\r", "", "\n", "").Replace(strings.TrimLeftFunc(text, func(r rune) bool { return r <= ' ' }))
	scheme, _, hasScheme := strings.Cut(strings.ToLower(normalized), ":")
	if !hasScheme || scheme != "file" && scheme != "view-source" {
		return nil
	}
	u, err := hostguard.ParseURL(text)
	if err != nil || u.Scheme != "file" || u.Host != "" {
		return workspace.NewRefusal("cdp", text, "the URL does not name a file in the workspace")
	}
	path := u.Path
	if len(path) > 2 && path[2] == ':' { // /C:/…
		path = path[1:]
	}
	_, err = e.Workspace.Allow(e.call.Dir, path, "navigate")
	return err
}
