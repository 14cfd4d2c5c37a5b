package browser

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"example.com/glass/preset"
)

// BenchmarkOutline times the first full outline after each load of a real page.
func BenchmarkOutline(b *testing.B) {
	pages := filepath.Join(os.Getenv("GLASS_TESTDATA"), "pages")
	files, err := os.ReadDir(pages)
	if err != nil {
		b.Skip("GLASS_TESTDATA has no pages")
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self' 'unsafe-inline'")
		http.FileServer(http.Dir(pages)).ServeHTTP(w, r)
	}))
	defer server.Close()
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	chrome, err := Launch(b.Context(), Options{Preset: preset.Dev})
	check(err)
	defer chrome.Close()
	tab, err := chrome.Tab(b.Context())
	check(err)
	for _, file := range files {
		b.Run(file.Name(), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				check(tab.Navigate(b.Context(), server.URL+"/"+file.Name()))
				b.StartTimer()
				read, err := tab.Outline(b.Context(), OutlineOptions{})
				check(err)
				b.ReportMetric(float64(len(read.String())), "bytes")
			}
		})
	}
}
