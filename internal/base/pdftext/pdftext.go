// Package pdftext reads the text of a PDF. It runs PDFium as WebAssembly with no
// file system, so a hostile document can reach nothing but its own bounded memory.
package pdftext

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	// MaxSize is the largest document, in bytes.
	MaxSize = 64 << 20

	maxTextSize    = 64 << 20
	maxMemoryPages = 8192 // of 64 KiB
)

// ErrNoText is the result for a document that has only images, such as a scan.
var ErrNoText = errors.New("the PDF has no text layer; its pages are images")

// getPool compiles PDFium at the first call, which takes seconds.
var getPool = sync.OnceValues(func() (pdfium.Pool, error) {
	config := wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling)
	return webassembly.Init(webassembly.Config{
		Context:       experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0)),
		RuntimeConfig: config.WithMemoryLimitPages(maxMemoryPages).WithCloseOnContextDone(true),
		FSConfig:      wazero.NewFSConfig(), // The default mounts the root directory.
		MaxTotal:      runtime.GOMAXPROCS(0),
		Stdout:        io.Discard,
		Stderr:        io.Discard,
	})
})

// Extract returns the text of a document, with a blank line between its pages.
func Extract(ctx context.Context, data []byte) (string, error) {
	if len(data) > MaxSize {
		return "", fmt.Errorf("the PDF is larger than the limit of %d MiB", MaxSize>>20)
	}
	pool, err := getPool()
	if err != nil {
		return "", fmt.Errorf("cannot start PDFium: %w", err)
	}
	instance, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return "", err
	}
	// Either call discards the instance, and Kill also interrupts it.
	stopKill := context.AfterFunc(ctx, func() { _ = instance.Kill() })
	text, err := readPages(instance, data)
	if !stopKill() {
		return "", context.Cause(ctx)
	}
	_ = instance.Close()
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read the PDF: %w", err)
	case text == "":
		return "", ErrNoText
	}
	return text, nil
}

func readPages(instance pdfium.Pdfium, data []byte) (string, error) {
	opened, err := instance.OpenDocument(&requests.OpenDocument{File: &data})
	if err != nil {
		return "", err
	}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return "", err
	}
	// PDFium writes U+FFFE or U+0002 for a hyphen that ends a line.
	normalizer := strings.NewReplacer("\r\n", "\n", "\ufffe", "-", "\x02", "-")
	var text strings.Builder
	for index := range count.PageCount {
		page, err := instance.GetPageText(&requests.GetPageText{Page: requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: index}}})
		if err != nil {
			return "", fmt.Errorf("page %d: %w", index+1, err)
		}
		if text.WriteString(normalizer.Replace(page.Text) + "\n\n"); text.Len() > maxTextSize {
			return "", fmt.Errorf("its text is larger than the limit of %d MiB", maxTextSize>>20)
		}
	}
	return strings.TrimSpace(text.String()), nil
}
