package crawl

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/riverqueue/river"
)

const (
	insertBatchSize = 200
	maxCachedKeys   = 200_000
)

// A frontier is the crawl's counters and pending requests, locked for one transaction.
//
// Each site is crawled breadth first, and independently, so that a slow site delays no other. A
// page that several sites link to may then get a depth above its shortest path. That would matter
// under a depth limit, so there all sites advance together: level is the depth that they are at.
type frontier struct {
	*transaction
	Limits
	store         *Store
	level         int
	knownCount    int
	sitemapCount  int
	startedCount  int // pages that count against MaxPages
	queuedCount   int
	finishedCount int64

	changedSites map[string]bool // whose waiting requests may have become eligible
	checkAll     bool            // as if every site were in changedSites
	jobs         []river.InsertManyParams
}

// updateFrontier runs update with the crawl locked, and then enqueues the requests that became eligible.
// Concurrent calls must hold Store.commitSlot.
func (s *Store) updateFrontier(ctx context.Context, update func(*frontier) error) error {
	err := s.transact(ctx, func(tx *transaction) error { return s.updateFrontierInTx(tx, update) })
	if err != nil {
		clear(s.knownKeys)
	}
	select {
	case s.updated <- struct{}{}:
	default:
	}
	return err
}

func (s *Store) updateFrontierInTx(tx *transaction, update func(*frontier) error) error {
	f := &frontier{transaction: tx, store: s, changedSites: map[string]bool{}}
	if !tx.query(`SELECT depth, max_pages, level, known, sitemaps, started, queued, finished FROM glass_crawl WHERE run = $1`+s.dialect.forUpdate,
		[]any{s.runID}, []any{&f.Depth, &f.MaxPages, &f.level, &f.knownCount, &f.sitemapCount, &f.startedCount, &f.queuedCount, &f.finishedCount}, nil) {
		return errReplaced
	}
	if err := update(f); err != nil {
		return err
	}
	if !f.checkAll {
		for site := range f.changedSites {
			f.enqueueSite(site)
		}
	}
	if f.checkAll || f.queuedCount == 0 {
		f.enqueueAllSites()
	}
	f.exec(`UPDATE glass_crawl SET run = $1, depth = $2, max_pages = $3, level = $4, known = $5, sitemaps = $6, started = $7, queued = $8, finished = $9`,
		s.runID, f.Depth, f.MaxPages, f.level, f.knownCount, f.sitemapCount, f.startedCount, f.queuedCount, f.finishedCount)
	if f.err != nil || f.jobs == nil {
		return nil
	}
	return f.driver.enqueue(f.ctx, f.jobs)
}

// add inserts the requests that are new, and reports whether all were within the limits.
func (f *frontier) add(requests []request) (addedAll bool) {
	knownKeys := f.store.knownKeys
	if len(knownKeys) > maxCachedKeys {
		clear(knownKeys)
	}
	addedAll = true
	for batch := range slices.Chunk(requests, insertBatchSize) {
		var values []string
		var args []any
		for _, r := range batch {
			if r.lastmod != "" {
				f.exec(`UPDATE glass_pages SET lastmod = $1 WHERE key = $2`, r.lastmod, r.key) // A link may have added it.
			}
			if knownKeys[r.key] {
				continue
			}
			if f.knownCount >= max(maxKnownURLs, f.MaxPages) && r.kind != kindStart || r.kind.isSitemap() && f.sitemapCount >= maxSitemaps {
				addedAll = false
				continue
			}
			knownKeys[r.key], f.changedSites[r.getSite()] = true, true
			n := len(args)
			values = append(values, fmt.Sprintf("($%d, $%d, $%d, $%d, $%d, $%d)", n+1, n+2, n+3, n+4, n+5, n+6))
			args = append(args, r.key, r.url, r.kind, r.depth, r.getSite(), r.lastmod)
		}
		if values == nil {
			continue
		}
		var kind requestKind
		f.query(`INSERT INTO glass_pages (key, url, kind, depth, site, lastmod) VALUES `+strings.Join(values, ",")+` ON CONFLICT DO NOTHING RETURNING kind`, args, []any{&kind}, func() {
			if f.knownCount++; kind.isSitemap() {
				f.sitemapCount++
			}
		})
	}
	return addedAll
}

func (f *frontier) enqueueAllSites() {
	f.level = f.Depth
	if f.Depth < DefaultDepth {
		var minDepth sql.Null[int]
		f.query(`SELECT min(depth) FROM (SELECT depth FROM glass_pages WHERE state = 'queued'
			UNION ALL SELECT depth FROM glass_pages WHERE state = 'waiting') AS pending`, nil, []any{&minDepth}, nil)
		f.level = min(minDepth.V, f.Depth)
	}
	var sites []string
	var site string
	f.query(`SELECT site FROM glass_pages WHERE state = 'waiting' AND depth <= $1 GROUP BY site ORDER BY min(depth), min(id)`,
		[]any{f.level}, []any{&site}, func() { sites = append(sites, site) })
	for _, site := range sites {
		f.enqueueSite(site)
	}
}

// enqueueSite turns the waiting requests of site's lowest depth into jobs.
func (f *frontier) enqueueSite(site string) {
	if f.startedCount >= f.MaxPages {
		return
	}
	var waitingDepth, queuedDepth sql.Null[int]
	f.query(`SELECT (SELECT min(depth) FROM glass_pages WHERE state = 'waiting' AND site = $1), (SELECT min(depth) FROM glass_pages WHERE state = 'queued' AND site = $1)`,
		[]any{site}, []any{&waitingDepth, &queuedDepth}, nil)
	if !waitingDepth.Valid || waitingDepth.V > f.level || queuedDepth.Valid && queuedDepth.V < waitingDepth.V {
		return
	}
	var siteQueuedCount int
	if queuedDepth.Valid {
		f.query(`SELECT count(*) FROM glass_pages WHERE state = 'queued' AND site = $1`, []any{site}, []any{&siteQueuedCount}, nil)
	}
	limit := f.store.maxQueuedPerSite
	if siteQueuedCount > limit/2 {
		return
	}
	var ids []int64
	var r request
	f.query(`UPDATE glass_pages SET state = 'queued' WHERE id IN
		(SELECT id FROM glass_pages WHERE state = 'waiting' AND site = $1 AND depth = $2 ORDER BY id LIMIT $3) RETURNING id, kind`,
		[]any{site, waitingDepth.V, min(limit-siteQueuedCount, f.MaxPages-f.startedCount)}, []any{&r.id, &r.kind}, func() {
			ids = append(ids, r.id)
			if f.queuedCount++; r.kind.isPage() {
				f.startedCount++
			}
		})
	slices.Sort(ids)
	jobSize := maxJobSize
	if f.store.shared != nil {
		jobSize = 1 + len(ids)/jobsPerSharedBatch
	}
	for batch := range slices.Chunk(ids, jobSize) {
		f.jobs = append(f.jobs, river.InsertManyParams{Args: visitJob{RunID: f.store.runID, PageIDs: batch}})
	}
}

// unqueuePages returns the queued pages to the waiting state, which makes their jobs no-ops.
func (f *frontier) unqueuePages() {
	pageCount := f.exec(`UPDATE glass_pages SET state = 'waiting' WHERE state = 'queued' AND kind IN ($1, $2)`, kindStart, kindPage)
	f.startedCount, f.queuedCount = f.startedCount-pageCount, f.queuedCount-pageCount
}

func (f *frontier) setLimits(depth, maxPages *int) {
	f.Depth, f.MaxPages = *cmp.Or(depth, &f.Depth), *cmp.Or(maxPages, &f.MaxPages)
}

// restart discards every request, result and job, and adds seeds.
func (f *frontier) restart(seeds []request) {
	f.exec(`DELETE FROM glass_pages`)
	f.exec(`DELETE FROM ` + f.store.jobTable)
	clear(f.store.knownKeys)
	*f = frontier{transaction: f.transaction, Limits: f.Limits, store: f.store, changedSites: map[string]bool{}, checkAll: true}
	f.add(seeds)
}
