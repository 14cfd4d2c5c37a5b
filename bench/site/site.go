// Package site serves the benchmark's pages on loopback. The same seed gives the same pages.
package site

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"time"
)

// Hosts are the site's two addresses. The second is another site to Chrome,
// whose frames get a process of their own.
var Hosts = [2]string{"127.0.0.1", "127.0.0.2"}

// Heading is on the form and on every wide page.
const Heading = "Harbour office"

const articleCount = 5

// A Site is a running server.
type Site struct {
	origins        [2]string
	server         *http.Server
	articles       [][]byte
	imageCountdown atomic.Pointer[countdown]
}

// Start serves the site. Its articles are the five largest pages in
// savedDirectory, or generated pages if savedDirectory is "".
func Start(savedDirectory string) (*Site, error) {
	s := &Site{}
	if savedDirectory == "" {
		for i := range articleCount {
			s.articles = append(s.articles, generateArticle(i))
		}
	} else if err := s.loadArticles(savedDirectory); err != nil {
		return nil, err
	}
	s.server = &http.Server{Handler: s.newHandler()}
	for i, host := range Hosts {
		listener, err := net.Listen("tcp", host+":0")
		if err != nil {
			s.Close()
			return nil, err
		}
		s.origins[i] = "http://" + listener.Addr().String()
		go func() { _ = s.server.Serve(listener) }()
	}
	return s, nil
}

// Close stops the server.
func (s *Site) Close() { _ = s.server.Close() }

// URL returns the address of a path, given as for fmt.Sprintf.
func (s *Site) URL(format string, values ...any) string {
	return s.origins[0] + fmt.Sprintf(format, values...)
}

// ListArticleURLs lists the addresses of the large pages.
func (s *Site) ListArticleURLs() (urls []string) {
	for i := range s.articles {
		urls = append(urls, s.URL("/article/%d", i))
	}
	return urls
}

type countdown struct {
	remaining atomic.Int64
	done      chan struct{}
}

// NotifyAfterImages returns a channel that closes once n more images have been served.
func (s *Site) NotifyAfterImages(n int) <-chan struct{} {
	c := &countdown{done: make(chan struct{})}
	c.remaining.Store(int64(n))
	s.imageCountdown.Store(c)
	return c.done
}

func (s *Site) loadArticles(directory string) error {
	names, _ := fs.Glob(os.DirFS(directory), "*.html") // The pattern is valid.
	for _, name := range names {
		page, err := os.ReadFile(filepath.Join(directory, name))
		if err != nil {
			return err
		}
		s.articles = append(s.articles, page)
	}
	if len(s.articles) == 0 {
		return fmt.Errorf("%s is missing or contains no .html file; save some pages there", directory)
	}
	slices.SortStableFunc(s.articles, func(a, b []byte) int { return cmp.Compare(len(b), len(a)) })
	s.articles = s.articles[:min(len(s.articles), articleCount)]
	return nil
}

func (s *Site) newHandler() http.Handler {
	mux := http.NewServeMux()
	handle := func(pattern, contentType string, write func(w http.ResponseWriter, r *http.Request, n int)) {
		mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) {
			n, _ := strconv.Atoi(r.PathValue("n"))
			w.Header().Set("Content-Type", contentType)
			w.Header().Set("Cache-Control", "no-store")
			write(w, r, max(n, 0))
		})
	}
	handlePage := func(pattern string, write func(w io.Writer, n int)) {
		handle(pattern, "text/html; charset=utf-8", func(w http.ResponseWriter, _ *http.Request, n int) { write(w, n) })
	}
	handle("/article/{n}", "text/html; charset=utf-8", func(w http.ResponseWriter, _ *http.Request, n int) {
		// Saved pages still name outside hosts.
		w.Header().Set("Content-Security-Policy", "default-src 'self' 'unsafe-inline'")
		_, _ = w.Write(s.articles[n%len(s.articles)])
	})
	handlePage("/form", writeForm)
	handle("/reply", "text/plain", func(w http.ResponseWriter, r *http.Request, _ int) {
		time.Sleep(replyDelay)
		fmt.Fprint(w, FormatReply(r.FormValue("name"), r.FormValue("email")))
	})
	handlePage("/shop/{n}", writeScriptedShop)
	handlePage("/plain-shop/{n}", writePlainShop)
	handle("/items/{n}", "application/json", writeItems)
	handle("/image/{n}", "image/png", func(w http.ResponseWriter, _ *http.Request, _ int) {
		_, _ = w.Write(encodeImage())
		if c := s.imageCountdown.Load(); c != nil && c.remaining.Add(-1) == 0 {
			close(c.done)
		}
	})
	for kind, write := range s.newWideBodyWriters() {
		handlePage("/wide/"+kind+"/{n}", func(w io.Writer, n int) { writePanel(w); write(w, n) })
	}
	handlePage("/frame/{n}", func(w io.Writer, n int) { fmt.Fprintf(w, "<p>Berth %d <button>Book berth %[1]d</button>", n) })
	handle("/file/{n}", "application/octet-stream", writeFile)
	return mux
}
