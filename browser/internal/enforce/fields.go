package enforce

import (
	"cmp"
	"context"
	"fmt"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/capability"
)

// GetValueAccess returns what may be read in doc without an approval.
func GetValueAccess(ctx context.Context, doc *page.Document) injected.ValueAccess {
	gate := doc.Tab().Gate()
	return injected.ValueAccess{Ordinary: gate.Permits(ctx, NewValueRequest(doc, false)), Sensitive: gate.Permits(ctx, NewValueRequest(doc, true))}
}

// NewValueRequest returns the gate request for reading one kind of value in doc.
func NewValueRequest(doc *page.Document, sensitive bool) capability.Request {
	request := capability.Request{Capability: capability.ReadFormValues, Origin: doc.Origin(), Tab: doc.Tab().Name()}
	if sensitive {
		request.Capability = capability.ReadSensitiveFormValues
	}
	return request
}

// A FieldScan summarizes the sensitive fields of a document and its frames.
type FieldScan struct {
	Filled  bool
	Exposed bool // a field is filled and not masked
}

// ScanSensitiveFields checks every sensitive field of a tab, hidden or not, and
// with mask draws each black. Unlike a snapshot, it fails if a frame does.
func ScanSensitiveFields(ctx context.Context, tab *page.Tab, mask bool) (FieldScan, error) {
	scan, err := tab.RunInMainDocument(ctx, func(ctx context.Context, doc *page.Document) (FieldScan, error) {
		return scanDocument(ctx, doc, mask, false)
	})
	if err != nil {
		err = fmt.Errorf("cannot check the page for passwords and cards: %w", err)
	}
	return scan, err
}

func scanDocument(ctx context.Context, doc *page.Document, mask, allHosts bool) (FieldScan, error) {
	result, err := doc.TraverseJSON(ctx, injected.ScanSensitiveFields, injected.FieldScanRequest{Mask: mask, AllHosts: allHosts})
	if err != nil {
		return FieldScan{}, err
	}
	if result.SkippedHosts && !doc.HasNoClosedRoots(ctx) {
		return scanDocument(ctx, doc, mask, true)
	}
	frameScans := make([]FieldScan, len(result.Frames))
	errs := doc.VisitFrames(ctx, result.Frames, func(ctx context.Context, i int, child *page.Document) (err error) {
		frameScans[i], err = scanDocument(ctx, child, mask, false)
		return err
	})
	for _, frameScan := range frameScans {
		result.Filled, result.Exposed = result.Filled || frameScan.Filled, result.Exposed || frameScan.Exposed
	}
	return FieldScan{Filled: result.Filled, Exposed: result.Exposed}, cmp.Or(errs...)
}
