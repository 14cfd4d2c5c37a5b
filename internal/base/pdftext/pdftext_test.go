package pdftext

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// buildPDF returns a one-page document with a content stream. PDFium rebuilds the missing cross-reference table.
func buildPDF(content string) []byte {
	return fmt.Appendf(nil, `%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 300 300]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length %d>> stream
%s
endstream endobj
trailer <</Root 1 0 R>>`, len(content), content)
}

func TestExtract(t *testing.T) {
	// Typesetters separate words by position, with no space character.
	text, err := Extract(t.Context(), buildPDF(`BT /F 12 Tf 20 200 Td [(Total)-400(due)] TJ 0 -20 Td (42 EUR) Tj ET`))
	if expected := "Total due\n42 EUR"; text != expected || err != nil {
		t.Errorf("got %q, %v; expected %q", text, err, expected)
	}
	if _, err := Extract(t.Context(), buildPDF(`0 0 9 9 re f`)); !errors.Is(err, ErrNoText) {
		t.Errorf("a document with no text gave %v, expected ErrNoText", err)
	}
	for _, data := range []string{"", "<html>Sign in"} {
		if _, err := Extract(t.Context(), []byte(data)); err == nil || !strings.Contains(err.Error(), "cannot read the PDF") {
			t.Errorf("%q gave %v, expected a read error", data, err)
		}
	}
}
