package crawl

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"example.com/glass/internal/action"
)

// An Outcome classifies the result of a page.
type Outcome string

// The outcomes. Only Failed and Missing set the exit code: most sites have pages with nothing to extract.
const (
	Read       Outcome = "read"
	Empty      Outcome = "empty"
	Followed   Outcome = "followed" // only for its links, because ScopeConfig.ExtractFrom excludes it
	Skipped    Outcome = "skipped"
	Failed     Outcome = "failed"
	Missing    Outcome = "missing" // a failure with status 404 or 410
	unreported Outcome = "silent"  // a sitemap, or a redirect to a page that has been read
)

func (o Outcome) isFailure() bool { return o == Failed || o == Missing }

// A Result is a stored page, redacted.
type Result struct {
	Outcome       Outcome         `json:"-"`
	Lines         []byte          `json:"-"`
	PreviousLines []byte          `json:"-"` // of the same page in the previous crawl
	RequestKey    string          `json:"-"` // see GetKey
	URL           string          `json:"url"`
	RequestedURL  string          `json:"requested_url,omitempty"` // if it redirected to URL
	Warnings      []string        `json:"doubts,omitempty"`
	Reason        *action.Failure `json:"reason,omitempty"` // nil if Outcome is Read or Followed
}

// IsPage reports whether the result counts as a page. One that does not has only Warnings.
func (r Result) IsPage() bool { return r.Outcome != unreported }

// A Status is a crawl's progress.
type Status struct {
	Limits
	Started, Queued int
	// Waiting is counted only when nothing is queued: those URLs are beyond the limits.
	Waiting int
}

// LoadStatus returns the crawl's progress. The crawl has ended when nothing is queued.
func (s *Store) LoadStatus(ctx context.Context) (status Status, err error) {
	err = s.transactWithTimeout(ctx, func(tx *transaction) error {
		if !tx.query(`SELECT depth, max_pages, started, queued FROM glass_crawl WHERE run = $1`, []any{s.runID},
			[]any{&status.Depth, &status.MaxPages, &status.Started, &status.Queued}, nil) {
			return errReplaced
		}
		if status.Queued == 0 {
			tx.query(`SELECT count(*) FROM glass_pages WHERE state = 'waiting' AND kind IN ($1, $2)`, []any{kindStart, kindPage}, []any{&status.Waiting}, nil)
		}
		return nil
	})
	return status, err
}

// resultBatchSize is the number of results that are buffered, so that a slow consumer holds no lock.
const resultBatchSize = 64

// StreamResults calls onResult for each result after cursor, in commit order, and returns the new cursor.
// It loads Result.PreviousLines only if withPrevious is set.
func (s *Store) StreamResults(ctx context.Context, cursor int64, withPrevious bool, onResult func(Result) error) (int64, error) {
	previousLines := `''`
	if withPrevious {
		previousLines = `coalesce((SELECT lines FROM glass_previous_pages WHERE key = page.key), '')`
	}
	err := s.streamBatches(ctx, onResult, func(tx *transaction, r *Result, report *[]byte, onRow func()) {
		tx.query(`SELECT finished, coalesce(request_key, key), outcome, report, lines, `+previousLines+` FROM glass_pages AS page WHERE finished > $1 ORDER BY finished LIMIT $2`,
			[]any{cursor, resultBatchSize}, []any{&cursor, &r.RequestKey, &r.Outcome, report, &r.Lines, &r.PreviousLines}, onRow)
	})
	return cursor, err
}

// streamBatches repeats query until it returns fewer than resultBatchSize rows. query scans each row into r and report.
func (s *Store) streamBatches(ctx context.Context, onResult func(Result) error, query func(tx *transaction, r *Result, report *[]byte, onRow func())) error {
	for {
		var results []Result
		err := s.transactWithTimeout(ctx, func(tx *transaction) (err error) {
			var r Result
			var report []byte
			query(tx, &r, &report, func() {
				if err == nil {
					err = json.Unmarshal(report, &r)
				}
				results, r = append(results, r), Result{}
			})
			return err
		})
		for i := 0; err == nil && i < len(results); i++ {
			err = onResult(results[i])
		}
		if err = cmp.Or(err, context.Cause(ctx)); err != nil || len(results) < resultBatchSize {
			return err
		}
	}
}

// Watch calls onStatus periodically, and a last time once the crawl has ended.
func (s *Store) Watch(ctx context.Context, onStatus func(Status) error) (Status, error) {
	const pollInterval = 250 * time.Millisecond // for updates by other workers
	const minInterval = 20 * time.Millisecond   // bounds the cost of polling
	for {
		status, err := s.LoadStatus(ctx)
		if err == nil {
			err = onStatus(status)
		}
		if err != nil || status.Queued == 0 {
			return status, err
		}
		time.Sleep(minInterval)
		select {
		case <-s.updated:
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return status, context.Cause(ctx)
		}
	}
}
