package site

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
)

// A StaticSite serves the HTML files of one directory from memory.
type StaticSite struct {
	*httptest.Server
	Pages map[string][]byte // by URL path
}

// StartStatic serves the .html files that are directly in directory.
func StartStatic(directory string) (*StaticSite, error) {
	s, files := &StaticSite{Pages: map[string][]byte{}}, os.DirFS(directory)
	names, err := fs.Glob(files, "*.html")
	for i := 0; i < len(names) && err == nil; i++ {
		s.Pages["/"+names[i]], err = fs.ReadFile(files, names[i])
	}
	if err != nil {
		return nil, err
	} else if names == nil {
		return nil, &fs.PathError{Op: "read HTML files in", Path: directory, Err: fs.ErrNotExist}
	}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page, found := s.Pages[r.URL.Path]
		if !found {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Length", strconv.Itoa(len(page)))
		_, _ = w.Write(page)
	}))
	return s, nil
}
