package action

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/glass/browser"
	"example.com/glass/internal/base/sanitize"
)

const (
	maxCallRecords     = 50
	maxDisplayedLength = 300
)

// A LiveView is the redacted state of a runner, for the dashboard.
type LiveView struct {
	Tabs             []TabView    `json:"tabs"`
	Calls            []CallRecord `json:"calls"`  // oldest first
	Writes           []WriteView  `json:"writes"` // oldest first
	Handoff          *Handoff     `json:"handoff,omitempty"`
	PersonHasControl bool         `json:"person_has_control"`
	CanTakeOver      bool         `json:"can_take_over"`
	AcceptsText      bool         `json:"accepts_text"` // see [browser.Browser.AcceptsText]
}

// A TabView is the state of one tab.
type TabView struct {
	Name      string               `json:"name"`
	Title     string               `json:"title"`
	URL       string               `json:"url"`
	Origin    string               `json:"origin"`
	IsCurrent bool                 `json:"is_current"`
	Dialog    *browser.Dialog      `json:"dialog,omitempty"`
	LastClick *browser.ClickRecord `json:"last_click,omitempty"`
}

// A WriteView is a request that can change state on a server.
type WriteView struct {
	Tab      string `json:"tab,omitempty"` // empty for a service worker
	Method   string `json:"method"`
	Location string `json:"location"` // the URL, or its path if it has the page's origin
	Outcome  string `json:"outcome"`  // see [browser.WriteRecord]
}

// A CallRecord summarizes a call. It holds no text that the call entered.
type CallRecord struct {
	Action  string    `json:"action"`
	Subject string    `json:"subject,omitempty"` // its target or URL
	Tab     string    `json:"tab,omitempty"`
	Started time.Time `json:"started"`
	// Outcome is "running", "done", or the reason code of its failure.
	Outcome string `json:"outcome"`

	input       json.RawMessage // decoded only when someone watches
	inputTarget string          // of this call or an earlier one
}

// A callHistory holds the last maxCallRecords calls of a runner.
type callHistory struct {
	mu      sync.Mutex
	records []*CallRecord
}

// recordCall adds call to the history, and returns the function that stores its result.
func (r *Runner) recordCall(call Call) (finish func(error)) {
	const maxInputSize = 4096
	record := &CallRecord{Action: call.Action, Started: time.Now(), Outcome: "running"}
	if len(call.Input) <= maxInputSize {
		record.input = call.Input
	}
	h := &r.history
	h.mu.Lock()
	defer h.mu.Unlock()
	h.records = append(h.records[max(0, len(h.records)+1-maxCallRecords):], record)
	return func(err error) {
		tab := r.currentTab()
		h.mu.Lock()
		defer h.mu.Unlock()
		if record.Outcome = "done"; err != nil {
			record.Outcome = ClassifyError(err).Reason
		}
		if tab != nil {
			record.Tab, record.inputTarget = tab.Name(), tab.LastInputTarget()
		}
	}
}

func (r *Runner) listCalls() (calls []CallRecord) {
	r.history.mu.Lock()
	defer r.history.mu.Unlock()
	for _, record := range r.history.records {
		var in struct{ Target, URL, Reason string }
		_ = json.Unmarshal(record.input, &in) // Other input has no subject.
		if strings.HasSuffix(record.inputTarget, "["+in.Target+"]") {
			in.Target = record.inputTarget // A bare ref tells a person nothing.
		}
		call := *record
		call.Subject = r.formatForDisplay(cmp.Or(in.Target, in.URL, in.Reason))
		calls = append(calls, call)
	}
	return calls
}

func (r *Runner) formatForDisplay(text string) string {
	return sanitize.Truncate(r.RedactRecord(text), maxDisplayedLength)
}

// listVisibleTabs omits the tabs of an attached Chrome that are the user's own.
func (r *Runner) listVisibleTabs() []*browser.Tab {
	b := r.RunningBrowser()
	if b == nil {
		return nil
	}
	return slices.DeleteFunc(b.Tabs(), (*browser.Tab).IsUserOwned)
}

// FindVisibleTab returns the tab of a LiveView by its name.
func (r *Runner) FindVisibleTab(name string) (*browser.Tab, error) {
	for _, tab := range r.listVisibleTabs() {
		if tab.Name() == name {
			return tab, nil
		}
	}
	return nil, fmt.Errorf("tab %q is not open", name)
}

// GetLiveView returns the runner's state. It may run beside a call, and sends nothing to a renderer.
func (r *Runner) GetLiveView(ctx context.Context) LiveView {
	view := LiveView{Calls: r.listCalls(), CanTakeOver: r.OnPersonActivity != nil}
	r.control.mu.Lock()
	if view.PersonHasControl = r.control.takeover != nil; r.control.handoff != nil {
		view.Handoff = &Handoff{Reason: sanitize.Text(r.RedactSecrets(r.control.handoff.Reason)), Asked: r.control.handoff.Asked}
	}
	r.control.mu.Unlock()
	b := r.RunningBrowser()
	if b == nil {
		return view
	}
	view.AcceptsText = b.AcceptsText()
	for _, tab := range r.listVisibleTabs() {
		view.Tabs = append(view.Tabs, r.describeTab(ctx, tab))
	}
	for _, write := range b.Writes() {
		request := write.Request
		location := strings.TrimPrefix(request.FormatWrite(), request.Method+" ")
		if path, isSameOrigin := strings.CutPrefix(location, request.Origin+"/"); isSameOrigin {
			location = "/" + path
		}
		view.Writes = append(view.Writes, WriteView{request.Tab, request.Method, r.formatForDisplay(location), write.Outcome})
	}
	return view
}

func (r *Runner) describeTab(ctx context.Context, tab *browser.Tab) TabView {
	title, _ := tab.Title(ctx) // The dashboard then shows the URL.
	view := TabView{
		Name: tab.Name(), Title: r.formatForDisplay(title), URL: r.formatForDisplay(tab.URL()), Origin: r.RedactSecrets(tab.Origin()),
		IsCurrent: tab == r.currentTab(), LastClick: tab.LastClick(),
	}
	if dialog := tab.Dialog(); dialog != nil {
		view.Dialog = &browser.Dialog{Type: dialog.Type, Message: r.formatForDisplay(dialog.Message)}
	}
	return view
}
