package snapshot

import (
	"context"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/outline"
)

// A snapshotCache holds the last complete snapshot of a large document.
type snapshotCache struct {
	ranges  map[string]string // the records of each range, by its id
	records string
	tree    *outline.Node // of records, if it can be reused
	validAt layoutCounts  // when every range was known to be current
}

// parse builds the tree of records that may omit cached ranges. It returns nil if
// one is missing, as when the reply that held it arrived after a timeout.
func (c *snapshotCache) parse(records string, documentNumber int, mode injected.CacheMode) *outline.Node {
	records, ranges, ok := restoreRanges(records, c.ranges)
	if !ok {
		return nil
	}
	c.ranges = ranges
	// Such a tree is modified by its caller, or gets the content of its frames.
	if mode != injected.ReuseOffscreen || containsFrames(records) {
		c.records, c.tree = "", nil
		return outline.Parse(records, documentNumber)
	}
	if c.tree == nil || records != c.records {
		c.records, c.tree = records, outline.Parse(records, documentNumber)
	}
	return c.tree
}

// restoreRanges inserts the cached ranges that records omit, and returns all of its ranges.
func restoreRanges(records string, cached map[string]string) (complete string, ranges map[string]string, ok bool) {
	parts := strings.Split(records, "\n{")
	ranges = make(map[string]string, len(parts)-1)
	var restored []string
	for _, part := range parts[1:] {
		rangeText, suffix, _ := strings.Cut(part, "\n}")
		id, body, included := strings.Cut(rangeText, "\n")
		if included {
			body = "\n" + body // A copy, which does not retain the whole reply.
		} else if body, ok = cached[id]; !ok {
			return "", nil, false
		}
		ranges[strings.Clone(id)], restored = body, append(restored, body, suffix)
	}
	return parts[0] + strings.Join(restored, ""), ranges, true
}

// readDocumentExactly reuses cached ranges only if Chrome has recalculated no style and no layout since they were read.
func (r *Reader) readDocumentExactly(ctx context.Context, doc *page.Document, req injected.OutlineRequest) (*snapshot, error) {
	cache := &r.refs.registerDocument(doc).cache
	validAt := cache.validAt
	cache.validAt = layoutCounts{}
	if !doc.IsLarge() && cache.ranges == nil || req.URLs {
		return r.readDocument(ctx, doc, req)
	}
	counts := readLayoutCounts(ctx, doc)
	if counts.known && counts == validAt {
		req.Reuse = injected.ReuseAll
		s, err := r.readDocument(ctx, doc, req)
		// The read itself flushes any pending style change.
		if counts = readLayoutCounts(ctx, doc); err != nil || counts == validAt {
			cache.validAt = validAt
			return s, err
		}
		req.Reuse = injected.ReuseNone
	}
	s, err := r.readDocument(ctx, doc, req)
	if err == nil {
		cache.validAt = counts
	}
	return s, err
}

type layoutCounts struct {
	known                   bool
	styleCount, layoutCount float64
}

func readLayoutCounts(ctx context.Context, doc *page.Document) (counts layoutCounts) {
	// Without counts nothing is reused, so a failure only costs time.
	reply, _ := cdp.Call(ctx, doc.Session(), performance.GetMetrics, cdp.Empty{})
	if len(reply.Metrics) == 0 && doc.Session().Send(ctx, performance.Enable, performance.EnableParams{}).Wait(ctx) == nil {
		reply, _ = cdp.Call(ctx, doc.Session(), performance.GetMetrics, cdp.Empty{})
	}
	for _, metric := range reply.Metrics {
		switch metric.Name {
		case "RecalcStyleCount":
			counts.known, counts.styleCount = true, metric.Value
		case "LayoutCount":
			counts.layoutCount = metric.Value
		}
	}
	return counts
}
