package input

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"example.com/glass/browser/internal/page"
)

// requireFileText requires cross_origin_data for the file at path, whose content it reads from stagedPath.
func (c *Controller) requireFileText(ctx context.Context, doc *page.Document, path, stagedPath string) error {
	const maxPreviewSize = 4096
	if !c.enforcer.ChecksCallerText(ctx) {
		return nil
	}
	file, err := os.Open(stagedPath)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	preview, err := io.ReadAll(io.LimitReader(file, maxPreviewSize))
	if err != nil {
		return err
	}
	text := fmt.Sprintf("the file %s, of %d bytes", path, info.Size())
	if !bytes.Contains(preview, []byte{0}) {
		text += fmt.Sprintf("; its first %d are:\n%s", len(preview), strings.ToValidUTF8(string(preview), "\uFFFD"))
	}
	return c.enforcer.RequireInput(ctx, c.tab, doc, text)
}
