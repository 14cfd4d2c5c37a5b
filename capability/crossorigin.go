package capability

import (
	"context"
	"slices"
	"strings"
	"sync"

	"example.com/glass/internal/base/origin"
)

// siteSeparator joins the sites of Request.From.
const siteSeparator = ", "

// A siteSet holds the sites on which a signed-in page was loaded. It belongs to the gate,
// because one caller reads all the browsers that share a gate, and it is never reset.
type siteSet struct {
	mu    sync.Mutex
	sites []string // sorted
}

// MarkSignedInRead records that the caller may have read a page of pageOrigin while signed in.
func (g *Gate) MarkSignedInRead(pageOrigin string) {
	s, site := &g.signedInSites, origin.GetSite(pageOrigin)
	s.mu.Lock()
	defer s.mu.Unlock()
	if index, found := slices.BinarySearch(s.sites, site); !found {
		s.sites = slices.Insert(s.sites, index, site)
	}
}

// RequireCrossOriginData requires CrossOriginData for the text in r.Detail to go to r.Origin,
// if [Gate.MarkSignedInRead] has recorded another site. One question covers all sites that have no grant.
func (g *Gate) RequireCrossOriginData(ctx context.Context, r Request) error {
	if !g.ChecksCallerText(ctx) {
		return nil
	}
	g.signedInSites.mu.Lock()
	sources := slices.Clone(g.signedInSites.sites)
	g.signedInSites.mu.Unlock()

	r.Capability = CrossOriginData
	var unapproved []string
	for _, r.From = range sources {
		if r.From == origin.GetSite(r.Origin) {
			continue
		}
		if !g.Permits(ctx, r) {
			unapproved = append(unapproved, r.From)
		} else if err := g.Require(ctx, r); err != nil { // This records the use.
			return err
		}
	}
	if unapproved == nil {
		return nil
	}
	r.From = strings.Join(unapproved, siteSeparator)
	return g.Require(ctx, r)
}

// ChecksCallerText reports whether the text of the call in ctx could hold data from a signed-in site.
func (g *Gate) ChecksCallerText(ctx context.Context) bool {
	g.signedInSites.mu.Lock()
	defer g.signedInSites.mu.Unlock()
	return len(g.signedInSites.sites) > 0 && !g.currentScope(ctx).call.IsOperatorText
}

// listGrantOrigins returns Grant.Origin for each grant that r needs: its origin, or each pair of sites.
func (r Request) listGrantOrigins() (origins []string) {
	if r.From == "" {
		return []string{r.Origin}
	}
	for source := range strings.SplitSeq(r.From, siteSeparator) {
		origins = append(origins, source+" -> "+origin.GetSite(r.Origin))
	}
	return origins
}
