package injected

// Functions in src/capture/full-page.js.
const (
	ExpandPage          Function[None, bool]      = "expandPage" // reports whether it changed or scrolled the page
	FinishExpansion     Function[None, Expansion] = "finishExpansion"
	RestoreExpandedPage Function[None, None]      = "restoreExpandedPage"
)

// An Expansion lists what a screenshot of the whole page will lack.
type Expansion struct {
	LoadingImageCount int  `json:"loadingImageCount"`
	IsClipped         bool `json:"isClipped"` // the main scroll container still overflows
}
