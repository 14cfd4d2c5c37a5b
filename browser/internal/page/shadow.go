package page

import (
	"context"
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"golang.org/x/sync/errgroup"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/capability"
)

const maxClosedRootDepth = 32

// ErrMalformedSnapshot is the result of a traversal whose reply cannot be decoded.
var ErrMalformedSnapshot = errors.New("Chrome returned a malformed page snapshot")

// Traverse runs the traversal f, and again for as long as that reveals closed roots.
func (d *Document) Traverse[In, Out any](ctx context.Context, f injected.Traversal[In, Out], in In) (string, error) {
	for range maxClosedRootDepth {
		if result, foundRoots, err := d.traverseOnce(ctx, f, in); err != nil || !foundRoots {
			return result, err
		}
	}
	return "", fmt.Errorf("the page nests closed shadow roots more than %d deep", maxClosedRootDepth)
}

// TraverseJSON is Traverse for a traversal whose string is JSON.
func (d *Document) TraverseJSON[In, Out any](ctx context.Context, f injected.Traversal[In, Out], in In) (out Out, err error) {
	result, err := d.Traverse(ctx, f, in)
	if err == nil {
		err = json.Unmarshal([]byte(result), &out)
	}
	return out, err
}

// traverseOnce registers the closed roots that it finds, so that the next call enters them.
func (d *Document) traverseOnce[In, Out any](ctx context.Context, f injected.Traversal[In, Out], in In) (result string, foundRoots bool, err error) {
	defer func() { d.lostHostList.CompareAndSwap(false, err != nil) }()
	if d.lostHostList.Swap(false) {
		if _, err := d.Call(ctx, injected.ResetReportedHosts, injected.None{}); err != nil {
			return "", false, err
		}
	}
	// Deep serialization describes the hosts in the same reply, so an ordinary page takes one round trip.
	list, err := d.invoke(ctx, injected.Function[In, Out](f), in, nil, capability.ScriptCall{Serialization: &runtime.SerializationOptions{
		Serialization: runtime.SerializationOptionsSerializationDeep, MaxDepth: new(int64(1)),
		AdditionalParameters: jsontext.Value(`{"maxNodeDepth":0,"includeShadowTree":"none"}`),
	}})
	if err != nil {
		return "", false, err
	}
	if list.Type == runtime.RemoteObjectTypeString {
		err = jsonv2.Unmarshal(list.DeepSerializedValue.Value, &result, chromedp.DefaultUnmarshalOptions)
		return result, false, err
	}
	d.Release(list.ObjectID)
	result, roots, err := decodeTraversal(list.DeepSerializedValue.Value)
	if err != nil {
		return "", false, err
	}
	var group errgroup.Group
	group.SetLimit(maxConcurrentCalls)
	for _, root := range roots {
		group.Go(func() error {
			return d.WithBackendNode(ctx, root, func(object runtime.RemoteObjectID) error {
				_, err := d.CallWithObject(ctx, injected.RegisterClosedRoot, injected.None{}, object)
				return err
			})
		})
	}
	return result, len(roots) > 0, group.Wait()
}

func decodeTraversal(raw jsontext.Value) (result string, closedRoots []cdp.BackendNodeID, err error) {
	var items []struct {
		Value jsontext.Value `json:"value"`
	}
	if err := jsonv2.Unmarshal(raw, &items, chromedp.DefaultUnmarshalOptions); err != nil || len(items) == 0 {
		return "", nil, errors.Join(ErrMalformedSnapshot, err)
	}
	for _, item := range items[1:] {
		var host struct {
			ShadowRoot struct {
				Value struct {
					ID cdp.BackendNodeID `json:"backendNodeId"`
				} `json:"value"`
			} `json:"shadowRoot"`
		}
		if err := jsonv2.Unmarshal(item.Value, &host, chromedp.DefaultUnmarshalOptions); err != nil {
			return "", nil, err
		}
		if id := host.ShadowRoot.Value.ID; id != 0 {
			closedRoots = append(closedRoots, id)
		}
	}
	err = jsonv2.Unmarshal(items[0].Value, &result, chromedp.DefaultUnmarshalOptions)
	return result, closedRoots, err
}

// HasNoClosedRoots reports whether Chrome's serialization of the document proves that it has no closed
// shadow root. Older versions omit such roots, so a sample that has one is checked first.
func (d *Document) HasNoClosedRoots(ctx context.Context) bool {
	for _, useSample := range []bool{true, false} {
		object, err := d.callForHandle(ctx, injected.GetDocumentOrProbe, useSample)
		if err != nil {
			return false
		}
		serialized, err := cdp.Call(ctx, d.session, dom.GetOuterHTML, dom.GetOuterHTMLParams{ObjectID: object, IncludeShadowDOM: new(true)})
		d.Release(object)
		if err != nil || strings.Contains(serialized.OuterHTML, `shadowrootmode="closed"`) != useSample {
			return false
		}
	}
	return true
}
