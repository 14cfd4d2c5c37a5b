package scrape

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"example.com/glass/browser"
	"example.com/glass/extract"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/robots"
)

// A Page is the outcome of one attempt at one page.
type Page struct {
	URL      string // after redirects
	Lines    []byte // its rows as JSON lines, redacted
	Warnings []string
	Err      error
	Loaded   bool // the document was read, even if it had no rows
	Clicked  bool // reached by a click, so it cannot be retried by URL

	Next   extract.Next
	Links  []extract.Link
	Robots string // X-Robots-Tag and robots meta tags, one to a line

	MediaType string
	// Validators are set only if the rows depend on nothing but this response: no script ran.
	Validators browser.Validators
	// IsNotModified is set if Request.Validators still match. Only URL is set then.
	IsNotModified bool

	rows          []extract.Row // all that the page shows
	repeatedCount int           // of rows that it showed before a click too
	joinedRows    []extract.Row // those of Lines
}

// NoMatchError is the error of a page that loaded, and had no rows.
type NoMatchError string

func (e NoMatchError) Error() string { return string(e) }

// A StatusError is the error of a page that responded with an error status.
type StatusError browser.Response

func (e *StatusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.Status, http.StatusText(e.Status)))
}

func checkStatus(response browser.Response) error {
	if response.Status < http.StatusBadRequest {
		return nil
	}
	return (*StatusError)(&response)
}

// newPage returns a page whose rows are not yet joined and encoded.
func (r *Reader) newPage(requestedURL string, response browser.Response, extraction browser.Extraction, err error) Page {
	if extraction.IsSignInRedirect(requestedURL, response.URL) {
		message := fmt.Sprintf("redirected to a sign-in page, %s; sign in with --before SCRIPT, --storage-state or --profile", response.URL)
		return Page{URL: requestedURL, Err: remedy.NewError(remedy.AuthRequired, message)}
	}
	if err != nil && !errors.Is(err, extract.ErrValue) {
		return Page{URL: response.URL, Err: err, MediaType: response.MediaType}
	}
	page := Page{
		URL: response.URL, Err: err, Loaded: true, Warnings: extraction.Warnings, Next: extraction.Next, Links: extraction.Links,
		Robots: response.RobotsTag + "\n" + extraction.Robots, rows: extraction.Rows, MediaType: response.MediaType,
	}
	if extraction.IsStatic && r.follow == nil && !extraction.Next.Click {
		page.Validators = response.Validators
	}
	if !r.isDetail {
		r.loadedCount.Add(1)
		r.hasNextMatch.CompareAndSwap(false, page.Next.IsMatched)
	}
	switch {
	case r.Runner.Policy.Preset.Polite && page.HasDirective("noindex"):
		page.Err = &robots.Refusal{URL: page.URL, Reason: "the page has a noindex directive, so its rows are discarded"}
	case err == nil && len(extraction.Rows) == 0:
		page.Err, page.Warnings = NoMatchError(strings.Join(append([]string{r.query.DescribeNoMatch()}, page.Warnings...), "; ")), nil
	}
	return page
}

// finishPage joins the new rows of page to their detail pages, and encodes them.
func (r *Reader) finishPage(ctx context.Context, page Page) Page {
	if page.Err != nil {
		return page
	}
	if page.joinedRows = page.rows[page.repeatedCount:]; r.follow != nil {
		var warnings []string
		page.joinedRows, warnings, page.Err = r.joinDetails(ctx, page.joinedRows)
		page.Warnings = append(page.Warnings, warnings...)
	}
	if r.isDetail {
		return page
	}
	cells := extract.Row{extract.NewCell("url", page.URL)}
	for _, row := range page.joinedRows {
		cells = append(cells[:1], row...)
		line, err := r.Runner.EncodeJSON(cells)
		if err != nil {
			return Page{URL: page.URL, Clicked: page.Clicked, Err: err}
		}
		page.Lines = append(append(page.Lines, line...), '\n')
	}
	return page
}

// ContinuesList reports whether pagination goes on after the page: it had items, even if some have failed.
func (p Page) ContinuesList() bool {
	_, isDetailError := errors.AsType[*DetailError](p.Err)
	return p.Err == nil || isDetailError || errors.Is(p.Err, extract.ErrValue)
}

// HasDirective reports whether the page has a robots directive for glass, such as "nofollow".
func (p Page) HasDirective(directive string) bool {
	for line := range strings.Lines(strings.ToLower(p.Robots)) {
		appliesToGlass := true
		for part := range strings.SplitSeq(line, ",") {
			// "otherbot: noindex" is for that agent, up to the end of its header.
			if agent, rest, ok := strings.Cut(part, ":"); ok && !directiveValuePattern().MatchString(agent) {
				appliesToGlass, part = strings.TrimSpace(agent) == "glass", rest
			}
			for word := range strings.FieldsSeq(part) {
				if appliesToGlass && (word == directive || word == "none" && !strings.Contains(part, ":")) {
					return true
				}
			}
		}
	}
	return false
}

// directiveValuePattern matches a directive with a value, or the middle of a date, as opposed to an agent's name.
var directiveValuePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`max-|unavailable_after|\d \d`) })
