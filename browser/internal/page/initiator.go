package page

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/target"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/capability"
)

// An Initiator is the source of an intercepted request.
type Initiator struct {
	Tab       *Tab       // nil for a shared or service worker, or a detached frame
	Operation *Operation // that caused the request, if any
	Origin    string
	MainFrame bool
	// HasInput is set if the tab has had input since the caller last navigated it.
	HasInput bool
	// FollowsInput is set if Operation has sent input to the document that is still loaded.
	FollowsInput bool
	// LoadID identifies a document that has had no input, or is "". It changes with the next input to any tab.
	LoadID string
	// InputTarget describes the last element that received input, or is "".
	InputTarget string

	manager     *Manager
	frameID     cdp.FrameID
	frame       *Frame // nil for a worker
	commitCount int
}

// newInitiator describes the current state of tab and frame, either of which may be nil. The caller holds the lock.
func (m *Manager) newInitiator(tab *Tab, frame *Frame) Initiator {
	i := Initiator{Tab: tab, HasInput: m.inputCount > 0, manager: m, frame: frame}
	if tab != nil {
		i.Origin, i.HasInput, i.commitCount = tab.mainFrame.origin(), tab.inputState == HasInput, tab.navigation.commitCount
		if tab.lastInput.commitCount != i.commitCount {
			i.LoadID = fmt.Sprintf("%s/%d", i.DocumentID(), m.inputCount)
		}
	}
	if frame != nil {
		i.Origin, i.MainFrame = frame.origin(), frame.IsMain()
		// A blank frame or popup acts for the page that opened it.
		for opener := tab; i.Origin == "null" && opener != nil; opener = opener.opener {
			i.Origin = opener.mainFrame.origin()
		}
	}
	source := cmp.Or(tab, m.currentTab)
	if source == nil {
		return i
	}
	i.Operation = source.findCausingOperation()
	acted := cmp.Or(i.Operation.Tab(), source)
	if last := acted.lastInput; last.commitCount == acted.navigation.commitCount {
		i.FollowsInput = acted == source && i.Operation != nil && last.operation == i.Operation
		if i.InputTarget = last.target; last.target != "" && (i.Operation == nil || i.Operation.target == "") {
			i.InputTarget += capability.EarlierInputSuffix
		}
	}
	return i
}

// FindInitiator resolves the frame id of an intercepted request. It reports
// false for a tab of the user's that glass has not initialized.
func (m *Manager) FindInitiator(frameID cdp.FrameID) (i Initiator, isTracked bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if f := m.frames[frameID]; f != nil && f.tab.initialized {
		i = m.newInitiator(f.tab, f)
	} else if worker, ok := m.findWorker(target.ID(frameID)); ok {
		i = m.newInitiator(m.sessions[worker], nil)
	} else if m.config.Attached {
		return Initiator{manager: m, frameID: frameID}, false
	} else {
		i = m.newInitiator(nil, nil)
	}
	i.frameID = frameID
	return i, true
}

// FindSessionInitiator resolves an event that names no frame, to the outermost frame of its session.
func (m *Manager) FindSessionInitiator(session cdpclient.Session) Initiator {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, f := range m.frames {
		if f.session == session && f.parent != nil && f.parent.session != session {
			return m.newInitiator(f.tab, f)
		}
	}
	return m.newInitiator(m.sessions[session], nil)
}

// DocumentID identifies the main document of the initiating tab, or is "" without a tab.
func (i Initiator) DocumentID() string {
	if i.Tab == nil {
		return ""
	}
	return fmt.Sprintf("%s/%d", i.Tab.name, i.commitCount)
}

// isUnloaded reports whether the initiating page has been replaced or closed. The caller holds the lock.
func (i Initiator) isUnloaded() bool {
	return i.Tab != nil && (i.Tab.closed || i.Tab.navigation.commitCount != i.commitCount) || i.frame != nil && i.manager.frames[i.frame.id] == nil
}

// WaitUntilUnloaded blocks until the initiating page has been replaced or closed, or ctx ends.
func (i Initiator) WaitUntilUnloaded(ctx context.Context) { _ = i.manager.waitUntil(ctx, i.isUnloaded) }

func (m *Manager) findWorker(id target.ID) (cdpclient.Session, bool) {
	for session, workerID := range m.workers {
		if workerID == id {
			return session, true
		}
	}
	return cdpclient.Session{}, false
}

// InputState returns the state of the page that sent a request. If that page is unknown, it is not NoInput.
func (i Initiator) InputState(ctx context.Context, id network.RequestID) InputState {
	m := i.manager
	state := m.withLock(func() InputState {
		switch {
		case i.Tab != nil:
			return i.Tab.inputState
		case m.inputCount > 0:
			return HasInput
		}
		return NoInput
	})
	if state != replacedAfterInput {
		return state
	}
	// The new page reports its requests in the Network domain, and the old page no longer can.
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	if m.waitUntil(ctx, func() bool { return i.Tab.network.inFlight[id] != nil }) == nil {
		return NoInput
	}
	return state
}

// MarkResumed keeps the time for which a request was paused from counting as the server's latency.
func (i Initiator) MarkResumed(id network.RequestID) {
	if i.Tab != nil {
		i.manager.update(func() { i.Tab.onDataReceived(cdpclient.Session{}, &networkEvent{RequestID: id}) })
	}
}

// FailNavigation makes err the result of the tab's pending navigation.
func (i Initiator) FailNavigation(err error) {
	i.manager.update(func() { i.Tab.navigation.err = err })
}

// IsInitializing reports whether a response must stay paused until WaitForInitialization returns.
func (i Initiator) IsInitializing() bool {
	return i.Tab != nil && i.manager.withLock(func() bool { return i.Tab.navigatesBeforeReady })
}

// WaitForInitialization blocks until the tab's page may run.
func (i Initiator) WaitForInitialization(ctx context.Context) error {
	return i.manager.waitUntil(ctx, func() bool { return i.Tab == nil || !i.Tab.navigatesBeforeReady })
}

// WaitForDetach blocks until the initiating frame has been removed.
func (i Initiator) WaitForDetach(ctx context.Context) error {
	return i.manager.waitUntil(ctx, func() bool { return i.Tab != nil && i.manager.frames[i.frameID] == nil })
}
