package crawl

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"time"

	"example.com/glass/browser"
	"example.com/glass/internal/base/version"
)

// maxLastmodAge limits how long a sitemap's lastmod stands in for a request, because some sites never update it.
const maxLastmodAge = 7 * 24 * time.Hour

// A cacheEntry holds what a re-crawl needs to decide whether a stored result is current.
type cacheEntry struct {
	browser.Validators
	URL       string    `json:"url"` // after redirects
	Lastmod   string    `json:"lastmod,omitempty"`
	CheckedAt time.Time `json:"checked_at"` // when the latest request for the page was sent
	Version   string    `json:"version"`    // of glass, whose extraction rules may change
}

// encode returns "" if there is no way to validate the result.
func (c cacheEntry) encode() (string, error) {
	if c.Validators == (browser.Validators{}) && c.Lastmod == "" {
		return "", nil
	}
	c.Version = version.Number
	encoded, err := json.Marshal(c)
	return string(encoded), err
}

func decodeCacheEntry(encoded string) (entry cacheEntry) {
	if encoded == "" || json.Unmarshal([]byte(encoded), &entry) != nil || entry.Version != version.Number {
		return cacheEntry{}
	}
	return entry
}

// matchesLastmod reports whether a sitemap's lastmod shows that the page has not changed since it was read.
func (c cacheEntry) matchesLastmod(lastmod string, now time.Time) bool {
	if lastmod != c.Lastmod || now.Sub(c.CheckedAt) > maxLastmodAge {
		return false
	}
	// The page must have been read after the whole period that lastmod names. A date has no time zone.
	for layout, period := range map[string]time.Duration{time.RFC3339: time.Second, "2006-01-02T15:04Z07:00": time.Minute, time.DateOnly: 36 * time.Hour} {
		if modifiedAt, err := time.Parse(layout, lastmod); err == nil {
			if modifiedAt.Hour()+modifiedAt.Minute()+modifiedAt.Second() == 0 {
				period = 36 * time.Hour // Generators pad a date with T00:00:00.
			}
			return c.CheckedAt.After(modifiedAt.Add(period))
		}
	}
	return false
}

// isRemoved is the SQL condition that a row of glass_previous_pages, called previous, no longer exists. A page
// that failed, or is still pending, may exist. So may one that was not reached, unless the crawl is complete ($1).
const isRemoved = `NOT EXISTS (SELECT 1 FROM glass_pages WHERE key = previous.key AND (state <> 'done' OR outcome IN ('read', 'empty', 'followed', 'failed')))
	AND NOT EXISTS (SELECT 1 FROM glass_pages WHERE key = previous.request_key AND (state <> 'done' OR outcome = 'failed'))
	AND ($1 OR EXISTS (SELECT 1 FROM glass_pages WHERE key = previous.key))`

// isComplete reports whether the crawl reached every page: no limit cut it, and no sitemap or robots.txt failed.
func isComplete(tx *transaction) (complete bool) {
	tx.query(`SELECT NOT EXISTS (SELECT 1 FROM glass_pages WHERE state = 'waiting') AND NOT EXISTS (SELECT 1 FROM glass_pages WHERE state = 'queued')
		AND NOT EXISTS (SELECT 1 FROM glass_pages WHERE finished IS NOT NULL AND (kind = $1 OR kind NOT IN ($2, $3) AND outcome = 'failed'))`,
		[]any{kindRobots, kindStart, kindPage}, []any{&complete}, nil)
	return complete
}

// Recrawl starts an ended crawl again from its seeds, and sets the limits that are not nil.
// Its results become the baseline for conditional requests and for changes.
func (s *Store) Recrawl(ctx context.Context, depth, maxPages *int) error {
	return s.updateFrontier(ctx, func(f *frontier) error {
		const hasResult = `outcome IN ('read', 'empty', 'followed')`
		f.exec(`DELETE FROM glass_previous_pages AS previous WHERE `+isRemoved, isComplete(f.transaction))
		f.exec(`DELETE FROM glass_previous_pages WHERE key IN (SELECT key FROM glass_pages WHERE ` + hasResult + `)`)
		f.exec(`INSERT INTO glass_previous_pages (key, request_key, outcome, report, lines, cache, links)
			SELECT key, request_key, outcome, report, lines, cache, links FROM glass_pages WHERE ` + hasResult)
		var seeds []request
		var r request
		f.query(`SELECT key, url, kind FROM glass_pages WHERE kind IN ($1, $2, $3) ORDER BY id`,
			[]any{kindStart, kindRobots, kindSitemap}, []any{&r.key, &r.url, &r.kind}, func() { seeds = append(seeds, r) })
		s.runID = rand.Text()
		f.setLimits(depth, maxPages)
		f.restart(seeds)
		return nil
	})
}

// loadPrevious returns the result that the previous crawl stored under key, and its encoded links.
func (s *Store) loadPrevious(ctx context.Context, key string) (result Result, links string, err error) {
	err = s.transact(ctx, func(tx *transaction) error {
		var report []byte
		if !tx.query(`SELECT outcome, report, lines, links FROM glass_previous_pages WHERE key = $1`,
			[]any{key}, []any{&result.Outcome, &report, &result.Lines, &links}, nil) {
			return errReplaced
		}
		return json.Unmarshal(report, &result)
	})
	return result, links, err
}

// StreamRemoved calls onResult for each page of the previous crawl that no longer exists, with its rows in
// PreviousLines. complete is false if a limit or a failure may have hidden further removed pages.
func (s *Store) StreamRemoved(ctx context.Context, onResult func(Result) error) (complete bool, err error) {
	var hasPrevious bool
	if err := s.transact(ctx, func(tx *transaction) error {
		complete, hasPrevious = isComplete(tx), tx.query(`SELECT 1 FROM glass_previous_pages LIMIT 1`, nil, []any{new(int)}, nil)
		return nil
	}); err != nil || !hasPrevious {
		return true, err
	}
	var cursor string
	return complete, s.streamBatches(ctx, onResult, func(tx *transaction, r *Result, report *[]byte, onRow func()) {
		tx.query(`SELECT key, coalesce(request_key, key), report, lines FROM glass_previous_pages AS previous WHERE key > $2 AND `+isRemoved+` ORDER BY key LIMIT $3`,
			[]any{complete, cursor, resultBatchSize}, []any{&cursor, &r.RequestKey, report, &r.PreviousLines}, onRow)
	})
}
