package site

import (
	"bytes"
	_ "embed"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"strconv"
	"sync"
)

// EndMarker ends every wide page, so output that contains it is complete.
const EndMarker = "End of the register"

// panel holds a control for each action, and lists in `seen` what happened to them.
//
//go:embed panel.html
var panel string

func writePanel(w io.Writer) { _, _ = io.WriteString(w, panel) }

// newWideBodyWriters returns, by page kind, the function that writes content of size n after the panel.
func (s *Site) newWideBodyWriters() map[string]func(w io.Writer, n int) {
	repeat := func(nodesPerItem int, write func(w io.Writer, i int), suffix string) func(io.Writer, int) {
		return func(w io.Writer, n int) {
			for i := range n / nodesPerItem {
				write(w, i)
			}
			fmt.Fprint(w, suffix, `<p style="margin-top:100vh">`, EndMarker)
		}
	}
	writeRow := func(w io.Writer, i int) {
		fmt.Fprintf(w, `<div><b>Entry %d</b> <span>landed at <i>quay %d</i></span> <a href="/entry/%[1]d">details</a></div>`, i, i%97)
	}
	return map[string]func(io.Writer, int){
		"nodes": repeat(5, writeRow, ""),
		"mutating": repeat(5, writeRow, `<script>
const figures = document.querySelectorAll("i");
setInterval(() => { for (const figure of figures) figure.textContent = "quay " + Math.floor(Math.random() * 90 + 10); }, 10);
</script>`),
		"frames": repeat(1, func(w io.Writer, i int) {
			fmt.Fprintf(w, `<iframe width=220 height=60 src="%s/frame/%d"></iframe>`, s.origins[i%2], i)
		}, ""),
		"resources": repeat(1, func(w io.Writer, i int) {
			fmt.Fprintf(w, `<img width=8 height=8 alt="" src="/image/%d">`, i)
		}, ""),
		"download": func(w io.Writer, n int) { fmt.Fprintf(w, `<a id=save href="/file/%d" download>Save</a>`, n) },
	}
}

var encodeImage = sync.OnceValue(func() []byte {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 40, 40)))
	return encoded.Bytes()
})

// Megabyte is the unit of a download's size.
const Megabyte = 1_000_000

func writeFile(w http.ResponseWriter, _ *http.Request, megabytes int) {
	w.Header().Set("Content-Length", strconv.Itoa(megabytes*Megabyte))
	w.Header().Set("Content-Disposition", "attachment; filename=register.bin")
	block := make([]byte, Megabyte)
	for range megabytes {
		if _, err := w.Write(block); err != nil {
			return
		}
	}
}
