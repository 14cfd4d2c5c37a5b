package browser

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"example.com/glass/browser/internal/enforce"
	"example.com/glass/browser/internal/input"
	"example.com/glass/browser/internal/page"
	"example.com/glass/capability"
)

// An InputEvent is one mouse or keyboard event of a person, or one use of the browser's own controls.
type InputEvent = input.Event

// The types of [InputEvent] that stand for the browser's own controls.
const (
	EventBack          input.EventType = "back"
	EventReload        input.EventType = "reload"
	EventAcceptDialog  input.EventType = "accept_dialog"
	EventDismissDialog input.EventType = "dismiss_dialog"
)

const (
	// attributionWindow is how long after a click or key a request counts as the person's own.
	attributionWindow = 5 * time.Second
	eventTimeout      = 10 * time.Second
)

var errBurstEnded = errors.New("the person's input has paused")

// A Takeover gives a person control of a browser. The program must make no other call on its tabs until End.
// It is safe for concurrent use.
type Takeover struct {
	browser *Browser

	mu       sync.Mutex
	persons  map[*Tab]*input.Person
	burst    *inputBurst
	hasTyped bool
	hasEnded bool
}

// An inputBurst is one operation that spans consecutive events in a document. An operation for each would wait for the page to settle after every key.
type inputBurst struct {
	documentID string
	ctx        context.Context
	timer      *time.Timer // calls end
	end        context.CancelFunc
	done       chan struct{}
}

// TakeOver starts a Takeover.
func (b *Browser) TakeOver() *Takeover {
	return &Takeover{browser: b, persons: map[*Tab]*input.Person{}}
}

// AcceptsText is false once the caller's own code has run in the browser, since it could record a person's keys.
func (b *Browser) AcceptsText() bool { return !b.enforcer.HasEvaluated() }

// approveAsPerson answers for the person whose click or key caused a write or a navigation. A background
// write may be the caller's, and a WebSocket would outlast the takeover, so those wait for an explicit answer.
func approveAsPerson(_ context.Context, q capability.Question) (capability.Answer, error) {
	r := q.Request
	if r.Capability == "" || r.Capability == capability.Submit && r.Write != nil && !r.Write.Background && r.Method != capability.MethodWebSocket {
		return capability.Answer{Allow: true}, nil
	}
	return capability.Answer{}, capability.ErrNoApprover
}

// Send forwards event to tab. Text that it enters is masked from then on, and its field counts as a password field, in every preset.
func (t *Takeover) Send(ctx context.Context, tab *Tab, event InputEvent) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.hasEnded {
		return errors.New("control has been handed back")
	}
	if t.persons[tab] == nil {
		t.persons[tab] = input.NewPerson(tab.input)
	}
	switch event.Type {
	case EventBack, EventReload, EventAcceptDialog, EventDismissDialog:
		return t.useBrowserControl(ctx, tab, event)
	case input.MouseMove, input.Wheel:
		// The page may be blocked by a dialog or a navigation, and a lost move does no harm.
		ctx, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
		defer cancel()
		if err := t.persons[tab].Send(ctx, event); ctx.Err() == nil {
			return err
		}
		return nil
	case input.KeyPress, input.TextInput:
		t.hasTyped = true
	}
	err := t.extendBurst(tab)
	if err == nil {
		ctx, cancel := context.WithTimeoutCause(t.burst.ctx, eventTimeout, errors.New("the page did not respond to the input"))
		defer cancel()
		err = t.persons[tab].Send(ctx, event)
	}
	if event.Type != input.TextInput && (page.HasError[*Dialog](err) || tab.Closed()) {
		return nil // The event opened a dialog or closed the tab.
	}
	return err
}

func (t *Takeover) openScope(ctx context.Context, tab *Tab) (_ context.Context, finish func(error)) {
	return t.browser.options.Gate.OpenScope(ctx, capability.Call{Zone: capability.Yellow, Asker: capability.AskerFunc(approveAsPerson), Page: tab.PageIdentity})
}

func (t *Takeover) useBrowserControl(ctx context.Context, tab *Tab, event InputEvent) (err error) {
	t.endBurst()
	t.persons[tab].MaskTypedText()
	ctx, finish := t.openScope(ctx, tab)
	defer func() { finish(err) }()
	switch {
	case event.Type == EventBack:
		return tab.Back(ctx)
	case event.Type == EventReload:
		return tab.Reload(ctx)
	case tab.Dialog() == nil:
		return errors.New("no dialog is open")
	case event.Text != "":
		if err := t.browser.enforcer.BeginPersonInput(); err != nil {
			return err
		}
		t.hasTyped = true
		t.browser.enforcer.AddPersonInput(tab.Origin(), event.Text)
	}
	return tab.AnswerDialog(enforce.WithOperatorText(ctx), event.Type == EventAcceptDialog, event.Text)
}

// extendBurst sets t.burst to an operation on tab that lasts for another attributionWindow.
func (t *Takeover) extendBurst(tab *Tab) error {
	_, documentID := tab.PageIdentity()
	if b := t.burst; b != nil && b.documentID == documentID && b.ctx.Err() == nil && b.timer.Reset(attributionWindow) {
		return nil
	}
	t.endBurst()
	ended, end := context.WithCancel(context.Background())
	burst := &inputBurst{documentID: documentID, timer: time.AfterFunc(attributionWindow, end), end: end, done: make(chan struct{})}
	started := make(chan struct{})
	waitForEnd := func(ctx context.Context) error {
		defer tab.page.Operation(ctx).PauseTimeout()()
		burst.ctx = ctx
		close(started)
		select {
		case <-ended.Done():
			return errBurstEnded // An error skips the wait for the page to settle.
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	var err error
	go func() {
		defer close(burst.done)
		ctx, finish := t.openScope(t.browser.lifetimeCtx, tab)
		defer finish(nil)
		// Like any input, this cancels a write that the caller has left held. It never repeats a call.
		err = tab.RunCall(ctx, Call{Key: rand.Text()}, func(ctx context.Context) error { return tab.page.RunInput(ctx, nil, waitForEnd) })
	}()
	select {
	case <-started:
	case <-burst.done:
		if burst.ctx == nil {
			return cmp.Or(err, errors.New("the tab accepts no input"))
		}
	}
	t.burst = burst
	return nil
}

func (t *Takeover) endBurst() {
	if t.burst != nil {
		t.burst.end()
		<-t.burst.done
		t.burst = nil
	}
}

// End returns control to the program. If the person has typed, it empties the request and console
// logs and drops the notices, where a page can have left each prefix of the text.
func (t *Takeover) End() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.hasEnded = true
	for _, person := range t.persons {
		person.MaskTypedText()
	}
	if t.endBurst(); t.hasTyped {
		t.browser.Notices()
		for _, tab := range t.browser.pages.Tabs() {
			tab.ClearLogs()
		}
	}
}
