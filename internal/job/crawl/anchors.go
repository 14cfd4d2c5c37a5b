package crawl

import (
	"net/url"
	"slices"
	"strings"

	"example.com/glass/extract"
)

// stripHeadingAnchors removes the "id" parameter from routes such as #/guide?id=install, if the page shows that
// its site uses it for anchors: a heading links to its own id on the page's own route. Elsewhere, "id" selects a page.
func stripHeadingAnchors(pageURL string, links []extract.Link) []extract.Link {
	pageRoute, _ := cutRouteID(pageURL)
	if !slices.ContainsFunc(links, func(link extract.Link) bool {
		if link.HeadingID == "" {
			return false
		}
		route, id := cutRouteID(link.URL)
		return id == link.HeadingID && GetKey(route) == GetKey(pageRoute)
	}) {
		return links
	}
	links = slices.Clone(links)
	for i := range links {
		links[i].URL, _ = cutRouteID(links[i].URL)
	}
	return links
}

// cutRouteID returns rawURL without the "id" parameter of its fragment, and that parameter's value.
func cutRouteID(rawURL string) (withoutID, id string) {
	base, fragment, _ := strings.Cut(rawURL, "#")
	route, query, _ := strings.Cut(fragment, "?")
	parameters, err := url.ParseQuery(query)
	if id = parameters.Get("id"); err != nil || id == "" {
		return rawURL, ""
	}
	parameters.Del("id")
	return strings.TrimSuffix(base+"#"+route+"?"+parameters.Encode(), "?"), id
}
