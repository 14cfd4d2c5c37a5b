package crawl

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"

	"example.com/glass/internal/action"
)

var (
	// ErrNoCrawl is the error of a store in which no crawl has begun.
	ErrNoCrawl  = errors.New("the state holds no crawl")
	errReplaced = errors.New("another command restarted the crawl; run this command again to join it")
)

// A Store holds one crawl: its plan, its queue and its results.
type Store struct {
	db          database
	queue       queue
	shared      *postgresDatabase // nil for a file
	jobTable    string            // the qualified name of River's job table
	displayName string
	runID       string // changes whenever the crawl restarts
	updated     chan struct{}
	dialect     dialect

	maxQueuedPerSite int
	commitSlot       chan struct{}   // a semaphore, which guards knownKeys
	knownKeys        map[string]bool // a subset of the keys in glass_pages
	pendingMu        sync.Mutex
	pendingCommits   []pendingCommit
}

// Open opens a file or a postgres:// URL, and creates or upgrades its tables.
func Open(ctx context.Context, location string) (*Store, error) {
	s := &Store{
		displayName: "the PostgreSQL URL", updated: make(chan struct{}, 1),
		maxQueuedPerSite: defaultQueuedPerSite, commitSlot: make(chan struct{}, 1), knownKeys: map[string]bool{},
	}
	open := s.openSQLite
	if IsPostgres(location) {
		open = s.openPostgres
	}
	err := open(ctx, location)
	if err == nil {
		return s, nil
	}
	if s.db != nil {
		err = s.wrapOutage(err)
		s.Close()
	}
	if _, isOutage := errors.AsType[outageError](err); isOutage {
		return nil, err
	}
	return nil, action.UsageError(fmt.Errorf("cannot use %s as a crawl's state: %w", s.displayName, err))
}

// Close closes the store.
func (s *Store) Close() { s.db.close() }

// LoadPlan returns the stored plan, and binds the store to that run of the crawl.
func (s *Store) LoadPlan(ctx context.Context) (plan Plan, err error) {
	err = s.transactWithTimeout(ctx, func(tx *transaction) error {
		var encoded string
		if tx.query(`SELECT run, plan FROM glass_crawl`, nil, []any{&s.runID, &encoded}, nil); s.runID == "" {
			return ErrNoCrawl
		}
		return json.Unmarshal([]byte(encoded), &plan)
	})
	return plan, err
}

// Begin replaces the store's content with a new crawl. A limit that is nil has its default.
func (s *Store) Begin(ctx context.Context, plan Plan, depth, maxPages *int) error {
	encoded, err := json.Marshal(plan)
	if err != nil {
		return err
	}
	s.runID = rand.Text()
	return s.transact(ctx, func(tx *transaction) error {
		tx.exec(`UPDATE glass_crawl SET run = $1, plan = $2, depth = $3, max_pages = $4`, s.runID, string(encoded), DefaultDepth, DefaultMaxPages)
		tx.exec(`DELETE FROM glass_previous_pages`)
		return s.updateFrontierInTx(tx, func(f *frontier) error {
			f.setLimits(depth, maxPages)
			f.restart(plan.seeds)
			return nil
		})
	})
}

// Resume requeues the failed pages, and sets the limits that are not nil.
func (s *Store) Resume(ctx context.Context, depth, maxPages *int) error {
	return s.updateFrontier(ctx, func(f *frontier) error {
		if f.setLimits(depth, maxPages); f.startedCount > f.MaxPages {
			f.unqueuePages()
		}
		const resetFailed = `UPDATE glass_pages SET state = 'waiting', tries = 0, finished = NULL, outcome = NULL WHERE outcome IN ($1, $2)`
		f.startedCount -= f.exec(resetFailed+` AND kind IN ($3, $4)`, Failed, Missing, kindStart, kindPage)
		f.exec(resetFailed, Failed, Missing)
		f.checkAll = true
		return nil
	})
}

// loadRequests returns the requests of a job, except those that an earlier delivery or a redirect has completed.
func (s *Store) loadRequests(ctx context.Context, job visitJob) (requests []request, err error) {
	if job.RunID != s.runID {
		return nil, errReplaced
	}
	ids := []byte("0")
	for _, id := range job.PageIDs {
		ids = strconv.AppendInt(append(ids, ','), id, 10)
	}
	err = s.transact(ctx, func(tx *transaction) error {
		var r request
		var state, cache string
		tx.query(`SELECT id, state, page.key, url, kind, depth, tries, lastmod, coalesce(previous.key, ''), coalesce(previous.cache, '')
			FROM glass_pages AS page LEFT JOIN glass_previous_pages AS previous ON previous.key = coalesce(
				(SELECT key FROM glass_previous_pages WHERE key = page.key), (SELECT min(key) FROM glass_previous_pages WHERE request_key = page.key))
			WHERE id IN (`+string(ids)+`) ORDER BY id`, nil, []any{&r.id, &state, &r.key, &r.url, &r.kind, &r.depth, &r.retryCount, &r.lastmod, &r.previousKey, &cache}, func() {
			if r.cache = decodeCacheEntry(cache); state == "queued" {
				requests = append(requests, r)
			}
		})
		return nil
	})
	return requests, err
}

func (s *Store) countRetry(ctx context.Context, r request) error {
	return s.transact(ctx, func(tx *transaction) error {
		tx.exec(`UPDATE glass_pages SET tries = tries + 1 WHERE id = $1`, r.id)
		return nil
	})
}
