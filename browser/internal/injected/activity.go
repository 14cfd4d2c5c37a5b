package injected

// A SettleRequest configures a wait for a document to become stable. Instants are in milliseconds since the Unix epoch.
type SettleRequest struct {
	Since     int64 `json:"since"` // earlier work is ignored
	AfterLoad bool  `json:"afterLoad"`

	// These apply only to an extraction.
	TimerID            int64 `json:"timerId"`  // a timer to run early
	RunCount           int64 `json:"runCount"` // of the Activity that listed that timer
	IsRendered         bool  `json:"isRendered"`
	RevealsLazyContent bool  `json:"revealsLazyContent"`
}

// A Timer is a pending timeout that is not periodic. src/activity/protocol.js documents the fields.
type Timer struct {
	ID            int64   `json:"id"`
	CausedAt      int64   `json:"causedAt"`
	Delay         float64 `json:"delay"`
	DueIn         float64 `json:"dueIn"`
	NeedsRealTime bool    `json:"needsRealTime"`
}

// Activity is the work that is pending in a document or a worker. The page can
// forge it, so it may affect waiting and never a policy decision.
type Activity struct {
	Timers             []Timer `json:"timers"`
	RunCount           int64   `json:"runCount"`
	WorkerMessageAt    int64   `json:"workerMessageAt"`
	UnansweredWorkerAt int64   `json:"unansweredWorkerAt"`
	HasPendingScript   bool    `json:"hasPendingScript"` // fetched, and not yet run
	IsAnimating        bool    `json:"isAnimating"`      // a script animation has outlasted its timeout
	Placeholder        string  `json:"placeholder"`      // a description
	Large              bool    `json:"large"`            // the document's snapshots use the range cache

	// These are set only by an extraction.
	IsStatic           bool `json:"isStatic"` // the document has no script
	IsBusy             bool `json:"isBusy"`   // tasks are queued, or a frame is late
	NeedsRendering     bool `json:"needsRendering"`
	HasNoMatch         bool `json:"hasNoMatch"`
	HasLazyContent     bool `json:"hasLazyContent"`
	IsPlaceholderValue bool `json:"isPlaceholderValue"` // Placeholder is the whole text of a field
}
