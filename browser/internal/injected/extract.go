package injected

import "encoding/json/jsontext"

// A MatchRequest specifies what to match. src/extract/page.js documents the fields.
type MatchRequest struct {
	Selections     jsontext.Value `json:"selections"`
	ReadySelection jsontext.Value `json:"readySelection"`
	Collapsed      string         `json:"collapsed"`
	Readiness      *SettleRequest `json:"readiness,omitempty"`
	Scroll         bool           `json:"scroll"`
	LocatesItems   bool           `json:"locatesItems"`
	VisibleOnly    bool           `json:"visibleOnly"`
	Access         ValueAccess    `json:"access"`
	Source         *SourceText    `json:"source,omitempty"`
}

// A SourceText is a document to parse and read instead of the page.
type SourceText struct {
	Text      string `json:"text"`
	MediaType string `json:"mediaType"`
	URL       string `json:"url"`
}

// A MatchResult is the content of a page, or an Error.
type MatchResult struct {
	Error    string        `json:"error"` // "syntax", "library", "hidden", or the missing access: "ordinary" or "sensitive"
	Detail   string        `json:"detail"`
	Activity Activity      `json:"activity"` // with MatchRequest.Readiness
	Scroll   ScrollOutcome `json:"scroll"`
	Content  SelectedPage  `json:"content"`
}

// A ScrollOutcome describes the scroll of a MatchRequest.
type ScrollOutcome struct {
	HasMoved bool `json:"hasMoved"`
	IsAtEnd  bool `json:"isAtEnd"`
	Height   int  `json:"height"` // of the scrolled content
}

// A SelectedPage is an extract.Page as the page function encodes it.
type SelectedPage struct {
	BaseURL          string           `json:"baseURL"`
	Title            string           `json:"title"`
	HasPasswordField bool             `json:"hasPasswordField"`
	IsStatic         bool             `json:"isStatic"` // it has no script and no frame
	TestedText       string           `json:"testedText"`
	Matches          [][]SelectedNode `json:"matches"`
}

// A SelectedNode is an extract.Match as the page function encodes it.
type SelectedNode struct {
	Tokens    []string         `json:"tokens"` // src/extract/nodes.js documents them
	Attribute string           `json:"attribute"`
	Literal   jsontext.Value   `json:"literal"`
	Markup    string           `json:"markup"`
	Children  [][]SelectedNode `json:"children"`
	Location  ItemLocation     `json:"location"`
}

// An ItemLocation identifies an item across scrolls. It is zero without MatchRequest.LocatesItems.
type ItemLocation struct {
	ElementID int `json:"elementId"`
	Top       int `json:"top"` // in the scrolled content
	Left      int `json:"left"`
}
