package enforce

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"sync"

	"example.com/glass/browser/internal/enforce/classify"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
)

// maxRememberedCount bounds each set that a page can fill. Beyond it, glass asks more and never less.
const maxRememberedCount = 10000

// originState records which origins' writes are gated. Nothing resets it.
type originState struct {
	mu              sync.Mutex
	gatesAll        bool
	gatedOrigins    map[string]bool
	baseline        map[[sha256.Size]byte]bool
	requestedHashes map[string]bool // of persisted queries
	uncausedCounts  map[string]int  // by document and endpoint
}

func newOriginState(gatesAll bool) *originState {
	return &originState{
		gatesAll: gatesAll, gatedOrigins: map[string]bool{},
		baseline: map[[sha256.Size]byte]bool{}, uncausedCounts: map[string]int{}, requestedHashes: map[string]bool{},
	}
}

func (s *originState) gate(origins ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, origin := range origins {
		s.gatedOrigins[origin] = true
	}
	s.gatesAll = s.gatesAll || len(s.gatedOrigins) > maxRememberedCount
}

// isOriginGated reports whether the page's origin or the destination has had input, or has stored credentials.
func (e *Enforcer) isOriginGated(pageOrigin string, destination *url.URL) bool {
	return slices.ContainsFunc([]string{pageOrigin, hostguard.Origin(destination)}, func(origin string) bool {
		return e.origins.isGated(origin) || e.config.HasStoredCredentials(origin)
	})
}

func (s *originState) isGated(origin string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.gatesAll || s.gatedOrigins[origin]
}

// isBaseline reports whether a page sent the same write by itself before any input. With add, it records that one has.
func (s *originState) isBaseline(write *classify.Result, rawURL string, add bool) bool {
	key := sha256.Sum256(fmt.Appendf(nil, "%q", []string{write.Method, write.Write.WireMethod, rawURL, write.Write.Digest}))
	s.mu.Lock()
	defer s.mu.Unlock()
	if add && len(s.baseline) < maxRememberedCount {
		s.baseline[key] = true
	}
	return s.baseline[key]
}

// addRequestedHash reports whether hash is new.
func (s *originState) addRequestedHash(hash string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	isNew := !s.requestedHashes[hash] && len(s.requestedHashes) < maxRememberedCount
	if isNew {
		s.requestedHashes[hash] = true
	}
	return isNew
}

// minPeriodicCount is the number of writes that a document must send to an endpoint by itself, before one during input counts as a coincidence.
const minPeriodicCount = 2

// countUncaused returns how often a document has written to endpoint by itself. With add, that includes one more time.
func (s *originState) countUncaused(documentID string, endpoint capability.Endpoint, add bool) int {
	key := documentID + " " + endpoint.String()
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.uncausedCounts) > maxRememberedCount {
		clear(s.uncausedCounts)
	}
	if add {
		s.uncausedCounts[key]++
	}
	return s.uncausedCounts[key]
}
