package crawl

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
)

// A pendingCommit is a visit that waits for its transaction.
type pendingCommit struct {
	request request
	visit   visit
	done    chan error
}

// saveVisit returns once v is committed. The visits that arrive during one transaction share the next.
func (s *Store) saveVisit(ctx context.Context, r request, v visit) error {
	own := pendingCommit{r, v, make(chan error, 1)}
	s.pendingMu.Lock()
	s.pendingCommits = append(s.pendingCommits, own)
	s.pendingMu.Unlock()
	select {
	case err := <-own.done:
		return err
	case s.commitSlot <- struct{}{}:
	}
	s.pendingMu.Lock()
	batch := s.pendingCommits
	s.pendingCommits = nil
	s.pendingMu.Unlock()
	if batch != nil {
		err := s.updateFrontier(ctx, func(f *frontier) (err error) {
			for i := 0; i < len(batch) && err == nil; i++ {
				err = f.saveVisit(batch[i].request, batch[i].visit)
			}
			return err
		})
		for _, commit := range batch {
			commit.done <- err
		}
	}
	<-s.commitSlot
	return <-own.done
}

// saveVisit stores the result of r, unless another attempt has stored one. The result
// of a redirect is stored under its target, so that it has one key however it was reached.
func (f *frontier) saveVisit(r request, v visit) error {
	if f.exec(`UPDATE glass_pages SET state = 'done' WHERE id = $1 AND state = 'queued'`, r.id) == 0 {
		return nil
	}
	f.queuedCount--
	f.changedSites[r.getSite()] = true
	resultKey, requestKey := r.key, (*string)(nil)
	if v.final.key != "" && v.final.key != r.key && !v.Outcome.isFailure() {
		if resultKey, requestKey = v.final.key, &r.key; !f.claimRedirectTarget(v.final) {
			v = visit{Outcome: unreported}
		}
	}
	if v.Outcome == unreported && r.kind.isPage() || v.isDisallowed {
		f.startedCount--
	}
	if v.next.key != "" {
		f.exec(`UPDATE glass_pages SET depth = $1 WHERE key = $2 AND state = 'waiting'`, v.next.depth, v.next.key)
		f.changedSites[v.next.getSite()] = true
	}
	if !f.add(v.links) {
		v.Warnings = append(v.Warnings, fmt.Sprintf("some of its links exceed the limit of %d URLs or %d sitemaps", max(maxKnownURLs, f.MaxPages), maxSitemaps))
	}
	if v.Outcome == unreported && v.Warnings == nil {
		return nil
	}
	f.finishedCount++
	report, err := json.Marshal(v.Result)
	if err != nil {
		return err
	}
	cache, err := v.cache.encode()
	f.exec(`UPDATE glass_pages SET finished = $1, outcome = $2, report = $3, lines = $4, cache = $5, links = $6, request_key = $7 WHERE key = $8`,
		f.finishedCount, v.Outcome, string(report), string(v.Lines), cache, v.encodeLinks(r), requestKey, resultKey)
	return err
}

// claimRedirectTarget marks target as done, and reports false if it already was.
func (f *frontier) claimRedirectTarget(target request) bool {
	var state string
	if !f.query(`SELECT state FROM glass_pages WHERE key = $1`, []any{target.key}, []any{&state}, nil) {
		f.knownCount++
		f.exec(`INSERT INTO glass_pages (key, url, kind, depth, site) VALUES ($1, $2, $3, $4, $5)`, target.key, target.url, target.kind, target.depth, target.getSite())
	} else if state == "queued" {
		f.queuedCount, f.startedCount = f.queuedCount-1, f.startedCount-1
	}
	f.exec(`UPDATE glass_pages SET state = 'done' WHERE key = $1`, target.key)
	f.changedSites[target.getSite()] = true
	return state != "done"
}

// encodeLinks returns the URL of a page's next page, or an empty line, and then the URL of each link on a line.
func (v *visit) encodeLinks(r request) string {
	if !r.kind.isPage() {
		return ""
	}
	var text strings.Builder
	text.WriteString(v.next.url)
	for _, link := range v.links {
		text.WriteByte('\n')
		text.WriteString(link.url)
	}
	return text.String()
}
