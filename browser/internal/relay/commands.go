package relay

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	cdpinput "github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/target"

	"example.com/glass/browser/internal/page"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
)

// forbiddenMethods would let a client bypass the relay or the workspace, so raw_cdp does not allow them.
var forbiddenMethods = []string{
	"Target.sendMessageToTarget", "Target.exposeDevToolsProtocol", "Target.openDevTools", "Target.setRemoteLocations",
	"Page.setDownloadBehavior", "Network.loadNetworkResource", "Network.setRequestInterception",
	"Extensions.loadUnpacked", "PWA.launchFilesInApp", "Tethering.bind",
}

func newRefusal(reason string) error {
	return &capability.Refusal{Request: capability.Request{Action: "this command"}, Verdict: capability.Never, Reason: reason}
}

// commandParams are the parameters that checkCommand inspects.
type commandParams struct {
	URL             string   `json:"url"`
	Flatten         bool     `json:"flatten"`
	AutoAttach      bool     `json:"autoAttach"`
	ProxyServer     string   `json:"proxyServer"`
	ProxyBypassList string   `json:"proxyBypassList"`
	Files           []string `json:"files"`
}

// checkCommand applies the rules that hold whatever the capabilities, and returns the parameters to send.
func (r *Relay) checkCommand(ctx context.Context, session *target.Info, command message) (jsontext.Value, error) {
	method, raw := command.Method, command.Params
	if slices.Contains(forbiddenMethods, method) {
		return nil, newRefusal("it would bypass the gate or the workspace")
	}
	if session.Type == "browser" && strings.HasPrefix(method, "Fetch.") {
		return nil, newRefusal("glass intercepts requests on the browser target; use Fetch on a page")
	}
	if err := r.checkUserAgent(method, raw); err != nil {
		return nil, err
	}
	check := commandChecks[method]
	if check == nil {
		return raw, nil
	}
	var params commandParams
	// Duplicate names are an error, so Chrome cannot read another value than glass did.
	if len(raw) > 0 {
		if err := jsonv2.Unmarshal(raw, &params); err != nil {
			return nil, fmt.Errorf("the parameters of %s are malformed: %w", method, err)
		}
	}
	return check(r, ctx, command, params)
}

type commandCheck func(*Relay, context.Context, message, commandParams) (jsontext.Value, error)

var commandChecks = map[string]commandCheck{
	"Page.navigate":               (*Relay).checkNavigation,
	"Target.createTarget":         (*Relay).checkNavigation,
	"Target.attachToTarget":       (*Relay).checkFlatten,
	"Target.setAutoAttach":        (*Relay).checkFlatten,
	"Target.createBrowserContext": (*Relay).checkNoProxy,
	"Fetch.continueRequest":       (*Relay).checkRewrittenURL,
	"DOM.setFileInputFiles":       (*Relay).stageInputFiles,
	"Input.dispatchDragEvent":     (*Relay).stageDraggedFiles,
	"Browser.setDownloadBehavior": (*Relay).redirectDownloads,
}

func (r *Relay) checkNavigation(_ context.Context, command message, params commandParams) (jsontext.Value, error) {
	u, err := hostguard.ParseURL(cmp.Or(params.URL, page.BlankURL))
	if err == nil {
		err = r.BeforeNavigation(u)
	}
	if err != nil {
		return nil, err
	}
	return setMember(command.Params, "url", u.String()) // Chrome must load the URL as glass parsed it.
}

func (*Relay) checkFlatten(_ context.Context, command message, params commandParams) (jsontext.Value, error) {
	if !params.Flatten && (params.AutoAttach || command.Method == target.CommandAttachToTarget) {
		return nil, newRefusal("flatten must be true, so that glass sees the session's messages")
	}
	return command.Params, nil
}

func (*Relay) checkNoProxy(_ context.Context, command message, params commandParams) (jsontext.Value, error) {
	if params.ProxyServer+params.ProxyBypassList != "" {
		return nil, newRefusal("a context cannot have its own proxy, since every connection must pass the host guard")
	}
	return command.Params, nil
}

func (*Relay) checkRewrittenURL(_ context.Context, command message, params commandParams) (jsontext.Value, error) {
	if params.URL != "" && !strings.HasPrefix(params.URL, "http://") && !strings.HasPrefix(params.URL, "https://") {
		return nil, newRefusal("a request can be rewritten only to an http or https URL")
	}
	return command.Params, nil
}

func (r *Relay) checkUserAgent(method string, raw jsontext.Value) error {
	if r.UserAgentPrefix == "" || !slices.Contains([]string{"Emulation.setUserAgentOverride", "Network.setUserAgentOverride", "Network.setExtraHTTPHeaders", "Fetch.continueRequest"}, method) {
		return nil
	}
	var params struct {
		UserAgent string         `json:"userAgent"`
		Headers   jsontext.Value `json:"headers"`
	}
	err := jsonv2.Unmarshal(raw, &params)
	var headers []fetch.HeaderEntry
	if params.Headers.Kind() == '[' {
		err = jsonv2.Unmarshal(params.Headers, &headers)
	} else if params.Headers != nil {
		var byName map[string]string
		err = jsonv2.Unmarshal(params.Headers, &byName)
		for name, value := range byName {
			headers = append(headers, fetch.HeaderEntry{Name: name, Value: value})
		}
	}
	if params.UserAgent != "" {
		headers = append(headers, fetch.HeaderEntry{Name: "User-Agent", Value: params.UserAgent})
	}
	for _, header := range headers {
		if strings.EqualFold(header.Name, "User-Agent") && !strings.HasPrefix(header.Value, r.UserAgentPrefix) {
			return newRefusal("under the polite preset, the User-Agent must start with " + r.UserAgentPrefix)
		}
	}
	return err
}

func (r *Relay) stageInputFiles(ctx context.Context, command message, params commandParams) (jsontext.Value, error) {
	return r.stageFiles(ctx, command.Params, params.Files)
}

func (r *Relay) stageDraggedFiles(ctx context.Context, command message, _ commandParams) (jsontext.Value, error) {
	var event struct {
		Data jsontext.Value `json:"data"`
	}
	var data cdpinput.DragData
	if err := cmp.Or(jsonv2.Unmarshal(command.Params, &event), jsonv2.Unmarshal(event.Data, &data)); err != nil {
		return nil, err
	}
	// Chrome navigates to a URL that is dropped on a page. Interception checks that, except for its own schemes.
	if slices.ContainsFunc(data.Items, func(item *cdpinput.DragDataItem) bool {
		return item != nil && item.MimeType == "text/uri-list" && !strings.HasPrefix(item.Data, "http")
	}) {
		return nil, newRefusal("only an http or https URL can be dragged")
	}
	staged, err := r.stageFiles(ctx, event.Data, data.Files)
	if err != nil {
		return nil, err
	}
	return setMember(command.Params, "data", staged)
}

// stageFiles requires upload for each of paths, and sets the member "files" of object to their staged copies.
func (r *Relay) stageFiles(ctx context.Context, object jsontext.Value, paths []string) (_ jsontext.Value, err error) {
	staged := make([]string, len(paths))
	for i, path := range paths {
		if path, err = r.ResolveUpload(path); err == nil {
			err = r.Gate.Require(ctx, capability.Request{Capability: capability.Upload, Path: path})
		}
		if err == nil {
			staged[i], err = r.StageUpload(path)
		}
		if err != nil {
			return nil, err
		}
	}
	return setMember(object, "files", staged)
}

// setMember returns a JSON object with one member set.
func setMember[T any](object jsontext.Value, name string, value T) (jsontext.Value, error) {
	members := map[string]jsontext.Value{}
	if len(object) > 0 && object.Kind() != 'n' {
		if err := jsonv2.Unmarshal(object, &members); err != nil {
			return nil, err
		}
	}
	members[name] = encode(value)
	return encode(members), nil
}
