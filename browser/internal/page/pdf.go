package page

import (
	"net/url"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/network"
)

const pdfMediaType = "application/pdf"

// An offeredPDF is a PDF that the caller navigated to, and that Chrome treated as a download.
type offeredPDF struct {
	url        string
	generation int // of the tab; the next action makes the offer stale
}

// PDFURL returns the address of the PDF that the last navigation led to, or "".
func (t *Tab) PDFURL() string {
	return t.manager.withLock(func() string {
		switch r := t.navigation.documentRequest; {
		case t.hasOfferedPDF():
			return t.navigation.offeredPDF.url
		case r != nil && r.response.MimeType == pdfMediaType:
			return r.URL
		}
		return ""
	})
}

func (t *Tab) hasOfferedPDF() bool {
	return t.navigation.offeredPDF.url != "" && t.navigation.offeredPDF.generation == t.generation
}

// recordOfferedPDF runs after the navigation to u has become a download.
func (t *Tab) recordOfferedPDF(u *url.URL) {
	for _, r := range slices.Backward(t.network.log.toSlice()) {
		if r.Type != string(network.ResourceTypeDocument) || r.frameID != t.mainFrame.id {
			continue
		}
		if r.response.MimeType == pdfMediaType || strings.HasSuffix(strings.ToLower(u.Path), ".pdf") {
			t.navigation.offeredPDF = offeredPDF{u.String(), t.generation}
		}
		return
	}
}
