package page

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/base/cdptest"
	"example.com/glass/preset"
)

type nopObserver struct{}

func (nopObserver) OnTargetAttached(cdpclient.Session, TargetKind) {}

func (nopObserver) OnFirstInput() {}

func (nopObserver) OnRequest(RequestData, network.ResourceType, Initiator) {}

// openFakeTab returns a tab of a fake Chrome that shows http://127.0.0.1/first.
func openFakeTab(t *testing.T) (*cdptest.Chrome, *Tab) {
	chrome, gate := cdptest.Start(t), capability.NewGate(capability.Config{Policy: preset.Dev, OneShot: true})
	guard, guardErr := hostguard.New(hostguard.Config{})
	conn, err := cdpclient.Attach(t.Context(), gate, chrome.Endpoint, nil)
	if err = cmp.Or(guardErr, err); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	m := NewManager(t.Context(), conn, &NoticeLog{}, Config{Gate: gate, Guard: guard, Timeout: DefaultTimeout, Observer: nopObserver{}})
	conn.OnEvent(m.HandleEvent)
	if err := m.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	tab := m.CurrentTab()
	if _, err := tab.Load(t.Context(), &url.URL{Scheme: "http", Host: "127.0.0.1", Path: "/first"}); err != nil {
		t.Fatal(err)
	}
	return chrome, tab
}

// flushEvents returns once every event that was emitted before it has been handled.
func flushEvents(t *testing.T, tab *Tab) {
	if _, err := tab.Title(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func TestNavigationDestroysTheDocument(t *testing.T) {
	chrome, tab := openFakeTab(t)
	flushEvents(t, tab)
	first, generation := tab.Documents()[0], tab.Generation()
	chrome.CommitNavigation("http://127.0.0.2/second")
	flushEvents(t, tab)
	if pageOrigin, _ := tab.Identity(); pageOrigin != "http://127.0.0.2" || tab.Generation() == generation {
		t.Errorf("the origin is %q at generation %d, expected the second page at a later one", pageOrigin, tab.Generation())
	}
	if !first.IsDestroyed() || first.CurrentOrigin() != "null" || first.Origin() != "http://127.0.0.1" {
		t.Errorf("the first document has the current origin %q, expected it to be destroyed", first.CurrentOrigin())
	}
}

func TestEventsCancelTheOperation(t *testing.T) {
	for name, c := range map[string]struct {
		session, method, params string
		expected                error
	}{
		"crash":  {cdptest.TabSession, "Inspector.targetCrashed", "{}", ErrCrashed},
		"detach": {"", "Target.detachedFromTarget", `{"sessionId":"` + cdptest.TabSession + `"}`, cdpclient.ErrDetached},
	} {
		chrome, tab := openFakeTab(t)
		waitForCancel := func(ctx context.Context) error {
			chrome.Emit(c.session, c.method, c.params)
			<-ctx.Done()
			return context.Cause(ctx)
		}
		if during, after := tab.Do(t.Context(), waitForCancel), tab.Do(t.Context(), waitForCancel); !errors.Is(during, c.expected) || !errors.Is(after, c.expected) {
			t.Errorf("%s: the errors are %v and %v, expected %v", name, during, after, c.expected)
		}
	}
}

func TestConfirmStaysOpenOnlyAfterInput(t *testing.T) {
	chrome, tab := openFakeTab(t)
	openDialog := func(context.Context) error {
		chrome.Emit(cdptest.TabSession, "Page.javascriptDialogOpening", `{"type":"confirm","message":"Delete?"}`)
		flushEvents(t, tab)
		return nil
	}
	if err := tab.Do(t.Context(), openDialog); err != nil || tab.Dialog() != nil {
		t.Fatalf("without input, the error is %v and the dialog %v; expected neither", err, tab.Dialog())
	}
	if err := tab.RunInput(t.Context(), nil, openDialog); err != nil || tab.Dialog() == nil {
		t.Fatalf("after input, the error is %v and the dialog %v; expected an open dialog", err, tab.Dialog())
	}
	if err := tab.AnswerDialog(t.Context(), true, ""); err != nil {
		t.Fatal(err)
	}
	responses := chrome.Commands("Page.handleJavaScriptDialog")
	if len(responses) != 2 || !bytes.Contains(responses[0].Params, []byte(`"accept":false`)) || !bytes.Contains(responses[1].Params, []byte(`"accept":true`)) {
		t.Errorf("the responses are %+v, expected a dismissal and an acceptance", responses)
	}
}

func TestRetryReportsTheLastErrorAtTimeout(t *testing.T) {
	_, tab := openFakeTab(t)
	attemptCount := 0
	err := tab.Retry(t.Context(), func(ctx context.Context) error {
		if attemptCount++; attemptCount == 3 {
			tab.Operation(ctx).timer.Reset(0)
			<-ctx.Done()
		}
		return Retryablef("attempt %d failed", attemptCount)
	})
	if !errors.Is(err, ErrTimeout) || !strings.Contains(err.Error(), "30s: attempt 3 failed\n") {
		t.Errorf("the error is %v, expected a timeout that names attempt 3", err)
	}
}
