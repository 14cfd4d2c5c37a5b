package scrape

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"example.com/glass/hostguard"
)

// Limits bound a scrape.
type Limits struct {
	Retries  int
	MaxPages int // of pagination from one URL
}

// A Result is the final outcome of one page of a scrape.
type Result struct {
	Index        int    // of the URL in the list
	URL          string // after redirects
	RequestedURL string // before redirects
	Lines        []byte // as in Page
	Warnings     []string
	Err          error
	HasNext      bool
}

// Run reads every URL and its next pages, and passes them to onResult in the order of urls.
func Run(ctx context.Context, reader *Reader, urls []string, limits Limits, onResult func(Result) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	job := &scrapeJob{ctx: ctx, cancel: cancel, reader: reader, limits: limits, buffer: newReorderBuffer()}
	defer job.buffer.close()
	job.patterns = groupByPattern(reader.Spec, urls)
	go func() {
		for i := 0; i < len(urls) && ctx.Err() == nil; i++ {
			job.submitSeed(i, urls[i])
		}
	}()
	for index := 0; index < len(urls); {
		result, isLast, err := job.buffer.take(ctx, index)
		if err == nil && result != nil {
			err = onResult(*result)
		}
		if err != nil {
			return err
		}
		if isLast {
			index++
		}
	}
	return nil
}

type scrapeJob struct {
	ctx      context.Context
	cancel   context.CancelCauseFunc
	reader   *Reader
	limits   Limits
	buffer   *reorderBuffer
	patterns []*urlPattern // for each URL, under --render auto
}

// A pagination is the progress of one URL of the list through its next pages.
type pagination struct {
	index     int
	pageCount int
	seenURLs  map[string]bool // nil until there is a second page
}

func (j *scrapeJob) submitSeed(index int, rawURL string) {
	u, err := hostguard.ParseURL(rawURL)
	if err == nil {
		err = j.reader.MarkCallerOpened(j.ctx, u)
	}
	if err != nil {
		j.addResult(Result{Index: index, URL: rawURL, RequestedURL: rawURL, Err: err})
		j.buffer.finish(index)
	}
	switch p := (&pagination{index: index}); {
	case j.patterns != nil && j.patterns[index] != nil && err != nil:
		j.confirm(j.patterns[index], j.patterns[index].add(nil))
	case j.patterns != nil && j.patterns[index] != nil:
		j.reader.Scheduler.Submit(j.ctx, u, int64(index), func() { j.readAuto(j.patterns[index], p, u) })
	case err == nil:
		j.submit(p, u, 1)
	}
}

func (j *scrapeJob) submit(p *pagination, u *url.URL, attempt int) {
	j.reader.Scheduler.Submit(j.ctx, u, int64(p.index), func() { j.read(p, u, attempt) })
}

func (j *scrapeJob) addResult(result Result) {
	if err := j.buffer.add(result); err != nil {
		j.cancel(err)
	}
}

// read makes one attempt at u, and then submits the retry or the next page, if there is one.
func (j *scrapeJob) read(p *pagination, u *url.URL, attempt int) {
	var nextURL *url.URL
	var retryDelay time.Duration
	var shouldRetry, wasRedirected bool
	requestedURL := u.String()
	request := Request{URL: u}
	if p.pageCount == 0 {
		request.Body = j.reader.Spec.Submit
	}
	err := j.reader.Read(j.ctx, request, func(page Page) bool {
		nextURL = nil
		// A POST that may have reached the server is not sent again.
		if page.Err != nil && !page.Clicked && request.Body == nil && attempt <= j.limits.Retries {
			if retryDelay, shouldRetry = GetRetryDelay(page.Err, attempt); shouldRetry {
				return false
			}
		}
		if page.Err != nil && attempt > 1 {
			page.Err = fmt.Errorf("%w (tried %d times)", page.Err, attempt)
		}
		if !page.Clicked {
			if wasRedirected = IsRedirect(requestedURL, page.URL); wasRedirected && page.Err == nil && p.seenURLs[page.URL] {
				return false // Past its last page, the list redirects to an earlier one.
			}
		}
		nextURL = p.advance(u, page)
		if p.pageCount >= j.limits.MaxPages && (nextURL != nil || page.Next.Click) {
			page.Warnings = append(page.Warnings, fmt.Sprintf("pagination exceeds the limit of %d pages", p.pageCount))
			nextURL = nil
		}
		result := Result{Index: p.index, URL: page.URL, RequestedURL: page.URL, Lines: page.Lines, Warnings: page.Warnings, Err: page.Err, HasNext: nextURL != nil || page.Next.Click}
		if wasRedirected || page.Clicked && page.Err != nil {
			result.RequestedURL = requestedURL
		}
		j.addResult(result)
		return p.pageCount < j.limits.MaxPages && page.ContinuesList()
	})
	switch {
	case err != nil:
		j.cancel(err)
	case shouldRetry:
		time.AfterFunc(retryDelay, func() { j.submit(p, u, attempt+1) })
	case nextURL != nil:
		j.submit(p, nextURL, 1)
	default:
		j.buffer.finish(p.index)
	}
}

// advance counts page, which a request for u returned, and returns the URL of its next page, or nil.
func (p *pagination) advance(u *url.URL, page Page) *url.URL {
	if p.pageCount++; !page.ContinuesList() || page.Next.URL == "" && !page.Next.Click {
		return nil
	}
	if p.seenURLs == nil {
		p.seenURLs = map[string]bool{}
	}
	p.seenURLs[u.String()], p.seenURLs[page.URL] = true, true
	next, err := hostguard.ParseURL(page.Next.URL)
	if err != nil || p.seenURLs[next.String()] || !IsWeb(next) && next.Scheme != u.Scheme {
		return nil
	}
	return next
}

// IsWeb reports whether u is http or https.
func IsWeb(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }

// IsRedirect reports whether finalURL differs from requestedURL in more than its fragment, credentials or encoding.
func IsRedirect(requestedURL, finalURL string) bool {
	normalize := func(rawURL string) string {
		u, err := hostguard.ParseURL(rawURL)
		if err != nil {
			return rawURL
		}
		query, _ := url.PathUnescape(u.RawQuery)
		return hostguard.Origin(u) + u.Path + "?" + query
	}
	return requestedURL != finalURL && normalize(requestedURL) != normalize(finalURL)
}
