package browser

import (
	"context"
	"io"

	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/pdftext"
)

// PDFURL returns the address of the PDF that the last navigation led to, or "". The headless
// shell cannot show a PDF, so the tab may still show its previous page.
func (t *Tab) PDFURL() string { return t.page.PDFURL() }

// PDFText reads the text of the PDF at [Tab.PDFURL]. Chrome hands over
// a document only as a download, so it needs the download capability.
func (t *Tab) PDFText(ctx context.Context) (string, error) {
	u, err := hostguard.ParseURL(t.PDFURL())
	if err != nil {
		return "", err
	}
	return t.page.Run(ctx, func(ctx context.Context) (string, error) {
		request := capability.Request{Capability: capability.Download, Origin: hostguard.Origin(u), URL: u.String()}
		stagingPath, staged, err := t.stageDownload(ctx, request, func(ctx context.Context) error { return t.startDownload(ctx, u) })
		if err != nil {
			return "", err
		}
		file, discard, err := openStagedFile(stagingPath, staged)
		if err != nil {
			return "", err
		}
		defer discard()
		data, err := io.ReadAll(io.LimitReader(file, pdftext.MaxSize+1))
		if err != nil {
			return "", err
		}
		return pdftext.Extract(ctx, data)
	})
}
