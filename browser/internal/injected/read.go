package injected

// ValueAccess lists the kinds of form value that a page function may return.
type ValueAccess struct {
	Ordinary  bool `json:"ordinary"`
	Sensitive bool `json:"sensitive"`
}

// With returns the access with one kind of value added.
func (a ValueAccess) With(sensitive bool) ValueAccess {
	return ValueAccess{Ordinary: a.Ordinary || !sensitive, Sensitive: a.Sensitive || sensitive}
}

// A CacheMode selects the ranges of siblings that a snapshot may take from the previous one.
type CacheMode string

// The values of CacheMode.
const (
	ReuseNone      CacheMode = ""
	ReuseOffscreen CacheMode = "offscreen"
	ReuseAll       CacheMode = "all"
)

// An OutlineRequest selects what a snapshot contains. src/snapshot/snapshot.js documents the fields.
type OutlineRequest struct {
	Root        int         `json:"root"`
	Access      ValueAccess `json:"access"`
	URLs        bool        `json:"urls"`
	Boxes       bool        `json:"boxes"`
	PlainText   bool        `json:"plainText"`
	Listeners   bool        `json:"-"` // whether Go first updates the elements that have listeners
	AllIDs      bool        `json:"allIds"`
	MatchesOnly bool        `json:"matchesOnly"`
	Name        string      `json:"name"`
	Role        string      `json:"role"`
	Text        string      `json:"text"`
	Redacted    bool        `json:"redacted"`
	CSS         string      `json:"css"`
	Reuse       CacheMode   `json:"reuse"`
}

// An OutlineHeader precedes a newline and the outline records.
type OutlineHeader struct {
	Title        string        `json:"title"`
	Error        string        `json:"error"` // "syntax", or the missing access: "ordinary" or "sensitive"
	Prefiltered  bool          `json:"prefiltered"`
	HasRanges    bool          `json:"hasRanges"`
	CollectedIDs []int         `json:"collectedIds"`
	Matches      []Match       `json:"matches"`
	Input        *InputEffects `json:"input"` // since the last complete snapshot
}

// InputEffects are the effects of input that an outline does not show.
type InputEffects struct {
	Target      *Match        `json:"target"` // the element that received the last event
	Styles      []StyleChange `json:"styles"`
	Selection   string        `json:"selection"` // "selected", "cleared", "caret" or ""
	HasScrolled bool          `json:"hasScrolled"`
}

// A StyleChange lists the added and removed classes of an element, and its other changed attributes.
type StyleChange struct {
	Element Match    `json:"element"`
	Changes []string `json:"changes"`
}

// A ListenerUpdate lists the elements that have lost their input listeners, and the kind of each that has gained one.
type ListenerUpdate struct {
	RemovedIDs         []int  `json:"removedIds"`
	HasPointerListener []bool `json:"hasPointerListener"`
}

// A ScopeRequest asks which candidates are within a scope. src/snapshot/scope.js documents the fields.
type ScopeRequest struct {
	ScopeIDs     []int `json:"scopeIds"`
	CandidateIDs []int `json:"candidateIds"`
	Expands      bool  `json:"expands"`
}

// A Match is an element that a page function found.
type Match struct {
	ID           int    `json:"id"`
	Exact        bool   `json:"exact"`
	IsPartOfWord bool   `json:"isPartOfWord"`
	Tag          string `json:"tag"`
	Text         string `json:"text"`
	Context      string `json:"context"` // the surrounding text, with OutlineRequest.Redacted
}

// A MarkupRequest names the element to serialize, or 0 for the document.
type MarkupRequest struct {
	Root        int         `json:"root"`
	Access      ValueAccess `json:"access"`
	VisibleOnly bool        `json:"visibleOnly"`
	Collapsed   string      `json:"collapsed"` // with VisibleOnly, selects hidden elements to keep
}

// A MarkupHeader precedes the HTML before, between and after Frames. NUL separates the parts.
type MarkupHeader struct {
	Detached bool   `json:"detached"`
	Title    string `json:"title"`
	Frames   []int  `json:"frames"`
}

// A ValueRequest names the field to read.
type ValueRequest struct {
	ID     int         `json:"id"`
	Access ValueAccess `json:"access"`
}

// A ValueResult is the value of a field, or the reason why it was not read.
type ValueResult struct {
	Status string `json:"status"` // "read", "detached", "notField", or the missing access: "ordinary" or "sensitive"
	Value  string `json:"value"`
}

// A FieldScanRequest configures a scan for sensitive fields.
type FieldScanRequest struct {
	Mask     bool `json:"mask"`
	AllHosts bool `json:"allHosts"`
}

// A FieldScanResult summarizes the sensitive fields of one document.
type FieldScanResult struct {
	Filled       bool  `json:"filled"`
	Exposed      bool  `json:"exposed"`      // a field is filled and not masked
	SkippedHosts bool  `json:"skippedHosts"` // closed shadow roots were not searched for
	Frames       []int `json:"frames"`
}

// A Badge is a ref to draw on an element.
type Badge struct {
	ID  int    `json:"id"`
	Ref string `json:"ref"`
}

// A StorageItem is a key of local or session storage.
type StorageItem struct {
	Area   string `json:"area"` // "local" or "session"
	Key    string `json:"key"`
	Length int    `json:"length"` // of the value
}

// A SecretContext holds the texts that input to an element could edit or copy. They must not leave glass.
type SecretContext struct {
	FieldValue       string `json:"fieldValue"`
	Text             string `json:"text"`
	SelectionContext string `json:"selectionContext"` // the text of the node that contains the selection
	CredentialField  bool   `json:"credentialField"`  // its markup declares a password, card or code field
	Sandboxed        bool   `json:"sandboxed"`
}
