// Package framework builds small sites with Next.js, VitePress and docsify from
// npm, and serves them on loopback with the rows that each is known to contain.
package framework

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
)

// The selectors of a row and its fields, on every site.
const (
	ItemSelector  = ".item:has(.price)" // VitePress has items in its sidebar too.
	NameSelector  = ".name"
	PriceSelector = ".price"
)

// testdata/nextjs/app/products.jsx has the same counts, and the same values as listRows.
const (
	pageCount   = 8
	RowsPerPage = 10
)

// A Row is one item of a page.
type Row struct {
	Name  string `json:"name"`
	Price string `json:"price"`
}

// A Site is a list of pages that render in one way.
type Site struct {
	Name string
	URLs []string
	Rows []Row // of all pages, in order
}

// Serve builds the sites that are not cached, and serves all of them until ctx ends.
func Serve(ctx context.Context) ([]Site, error) {
	directories := map[string]string{}
	for _, p := range []project{nextProject, vitePressProject, docsifyProject} {
		directory, err := p.build(ctx)
		if err != nil {
			return nil, fmt.Errorf("cannot build the %s site: %w", p.name, err)
		}
		directories[p.name] = directory
	}
	nextURL, err := startNextServer(ctx, directories[nextProject.name])
	if err != nil {
		return nil, err
	}
	return []Site{
		newSite("nextjs-static", nextURL+"/static/%d"),
		newSite("nextjs-fetch", nextURL+"/fetch/%d"),
		newSite("nextjs-suspense", nextURL+"/suspense/%d"),
		newSite("nextjs-lazy", nextURL+"/lazy/%d"),
		newSite("vitepress", serveDirectory(ctx, filepath.Join(directories[vitePressProject.name], ".vitepress", "dist"))+"/%d.html"),
		newSite("docsify", serveDirectory(ctx, directories[docsifyProject.name])+"/#/%d"),
	}, nil
}

func newSite(name, urlFormat string) Site {
	site := Site{Name: name}
	for id := 1; id <= pageCount; id++ {
		site.URLs, site.Rows = append(site.URLs, fmt.Sprintf(urlFormat, id)), append(site.Rows, listRows(id)...)
	}
	return site
}

func listRows(pageID int) (rows []Row) {
	for index := range RowsPerPage {
		rows = append(rows, Row{Name: fmt.Sprintf("Product %d-%d", pageID, index), Price: fmt.Sprintf("%d.50", pageID*100+index)})
	}
	return rows
}

func serveDirectory(ctx context.Context, directory string) (baseURL string) {
	server := httptest.NewServer(http.FileServer(http.Dir(directory)))
	context.AfterFunc(ctx, server.Close)
	return server.URL
}

// startNextServer runs the production server, which streams Suspense boundaries as a static export cannot.
func startNextServer(ctx context.Context, directory string) (baseURL string, _ error) {
	server := newCommand(ctx, directory, "node", nextExecutable, "start", "--hostname", "127.0.0.1", "--port", "0")
	stdout, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return "", err
	}
	context.AfterFunc(ctx, func() { _ = server.Wait() }) // The context has killed it.
	urlPattern := regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if baseURL = urlPattern.FindString(lines.Text()); baseURL != "" {
			go func() { _, _ = io.Copy(io.Discard, stdout) }()
			return baseURL, nil
		}
	}
	return "", errors.New("next start exited before it printed its URL")
}
