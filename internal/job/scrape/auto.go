package scrape

import (
	"bytes"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"example.com/glass/hostguard"
)

const (
	// minSamples is the number of pages of a URL pattern that must agree before any is left unrendered.
	minSamples = 3
	// sampleInterval is the maximum number of pages that one sample confirms.
	sampleInterval = 50
)

// A urlPattern is the state of --render auto for URLs that a site probably serves from one template.
// Rows that were read without rendering are held until a later sample agrees.
type urlPattern struct {
	mu             sync.Mutex
	remainingCount int // of the job's URLs
	sampleCount    int
	acceptedCount  int // of pages that were never rendered
	needsRendering bool
	sampledShapes  map[string]bool
	unconfirmed    []unrenderedPage
}

type unrenderedPage struct {
	Page
	pagination *pagination
	url        *url.URL
}

// groupByPattern returns the pattern of each URL, or nil if the job must render every page.
func groupByPattern(spec ExtractionSpec, urls []string) []*urlPattern {
	if spec.Render != renderAuto || spec.Next != "" || spec.Scroll || spec.Capture != "" {
		return nil
	}
	patterns, byKey := make([]*urlPattern, len(urls)), map[string]*urlPattern{}
	for i, rawURL := range urls {
		if u, err := hostguard.ParseURL(rawURL); err == nil && IsWeb(u) {
			key := generalizeURL(u)
			if byKey[key] == nil {
				byKey[key] = &urlPattern{sampledShapes: map[string]bool{}}
			}
			patterns[i] = byKey[key]
			patterns[i].remainingCount++
		}
	}
	return patterns
}

// generalizeURL omits the last segment of the path, segments with digits, and the values of the query.
func generalizeURL(u *url.URL) string {
	segments := strings.Split(strings.TrimSuffix(u.Path, "/"), "/")
	for i, segment := range segments {
		if i == len(segments)-1 || strings.ContainsAny(segment, "0123456789") {
			segments[i] = "*"
		}
	}
	return hostguard.Origin(u) + strings.Join(segments, "/") + "?" + strings.Join(slices.Sorted(maps.Keys(u.Query())), "&")
}

// describeShape returns the number of rows of page, and the columns that have an empty value.
func describeShape(page Page) string {
	emptyColumns := map[string]bool{}
	for _, row := range page.joinedRows {
		for _, cell := range row {
			if cell.IsNull() || string(cell.Value) == `""` {
				emptyColumns[cell.Name] = true
			}
		}
	}
	return fmt.Sprint(len(page.joinedRows), emptyColumns)
}

func (p *urlPattern) isRendered() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.needsRendering
}

// add counts one URL, whose page is nil if it was not read. It returns the pages to confirm now, with the sample last.
func (p *urlPattern) add(page *unrenderedPage) (batch []unrenderedPage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.remainingCount--
	isDue := p.remainingCount == 0 || p.needsRendering
	if page != nil {
		p.unconfirmed = append(p.unconfirmed, *page)
		isDue = isDue || page.Err != nil || p.sampleCount < minSamples || len(p.unconfirmed) >= sampleInterval || !p.sampledShapes[describeShape(page.Page)]
	}
	if isDue {
		batch, p.unconfirmed = p.unconfirmed, nil
	}
	return batch
}

// record saves the outcome of the sample of batch, and reports whether the batch is confirmed.
func (p *urlPattern) record(batch []unrenderedPage, agrees bool) (isConfirmed bool, warning string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !agrees && !p.needsRendering && p.acceptedCount > 0 {
		warning = fmt.Sprintf("rendering changed its rows, and %s like it had been accepted without rendering; check them with --render always", formatCount(p.acceptedCount, "page"))
	}
	if p.needsRendering = p.needsRendering || !agrees; p.needsRendering {
		return false, warning
	}
	p.sampleCount, p.acceptedCount = p.sampleCount+1, p.acceptedCount+len(batch)-1
	p.sampledShapes[describeShape(batch[len(batch)-1].Page)] = true
	return true, ""
}

// readAuto reads u without rendering, unless its pattern is known to need that.
func (j *scrapeJob) readAuto(pattern *urlPattern, p *pagination, u *url.URL) {
	var unrendered *unrenderedPage
	if !pattern.isRendered() {
		if page := j.readOnce(j.reader.withoutRendering(), u); page.Loaded {
			unrendered = &unrenderedPage{page, p, u}
		}
	}
	if unrendered == nil {
		j.read(p, u, 1)
	}
	j.confirm(pattern, pattern.add(unrendered))
}

// confirm renders the last page of batch. If the rows agree it reports the batch, and otherwise renders the rest too.
func (j *scrapeJob) confirm(pattern *urlPattern, batch []unrenderedPage) {
	if len(batch) == 0 {
		return
	}
	sample := &batch[len(batch)-1]
	rendered := j.readOnce(j.reader, sample.url)
	isConfirmed, warning := pattern.record(batch, rendered.Loaded && bytes.Equal(rendered.Lines, sample.Lines))
	if sample.Page = rendered; warning != "" {
		sample.Warnings = append(sample.Warnings, warning)
	}
	for i, page := range batch {
		if !isConfirmed && (i < len(batch)-1 || !page.Loaded) {
			j.submit(page.pagination, page.url, 1)
			continue
		}
		result := Result{Index: page.pagination.index, URL: page.URL, RequestedURL: page.URL, Lines: page.Lines, Warnings: page.Warnings, Err: page.Err}
		if IsRedirect(page.url.String(), page.URL) {
			result.RequestedURL = page.url.String()
		}
		j.addResult(result)
		j.buffer.finish(result.Index)
	}
}

func (j *scrapeJob) readOnce(reader *Reader, u *url.URL) (page Page) {
	if err := reader.Read(j.ctx, Request{URL: u}, func(read Page) bool { page = read; return false }); err != nil {
		j.cancel(err)
	}
	return page
}
