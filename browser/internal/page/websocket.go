package page

import (
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/network"

	"example.com/glass/browser/internal/cdpclient"
)

// A trackedSocket is an open WebSocket. Opening it counts as a message, since a server may speak first.
type trackedSocket struct {
	url        string
	hasSent    bool
	isOpen     bool
	sentAt     time.Time
	receivedAt time.Time
}

// socketEvent is the subset of the WebSocket events that glass decodes. It has no payload.
type socketEvent struct {
	RequestID network.RequestID `json:"requestId"`
	URL       string            `json:"url"`
}

func (t *Tab) handleSocketEvent(event cdpclient.Event) {
	event.Dispatch(func(_ cdpclient.Session, e *socketEvent) {
		n, now := &t.network, time.Now()
		switch socket := n.sockets[e.RequestID]; {
		case event.Method == cdproto.EventNetworkWebSocketCreated:
			if n.sockets == nil {
				n.sockets = map[network.RequestID]*trackedSocket{}
			}
			n.sockets[e.RequestID] = &trackedSocket{url: e.URL, sentAt: now}
		case socket == nil:
		case event.Method == cdproto.EventNetworkWebSocketHandshakeResponseReceived:
			socket.isOpen, socket.sentAt = true, now
			n.activityCount++
		case event.Method == cdproto.EventNetworkWebSocketFrameSent:
			socket.hasSent, socket.sentAt = true, now
		case event.Method == cdproto.EventNetworkWebSocketFrameReceived:
			if socket.isUnanswered() {
				n.activityCount++
			}
			socket.receivedAt = now
		default:
			delete(n.sockets, e.RequestID)
			n.activityCount++
		}
	})
}

func (s *trackedSocket) isUnanswered() bool { return s.receivedAt.Before(s.sentAt) }

// describePendingWork returns the message that the socket is expected to receive.
// If awaitsMoreMessages is set, an answer may consist of several.
func (s *trackedSocket) describePendingWork(awaitsMoreMessages bool) pendingWork {
	work := pendingWork{url: s.url}
	switch {
	case s.isUnanswered() && s.isOpen && !s.hasSent:
		work.timeoutAt = s.sentAt.Add(greetingTimeout)
	case s.isUnanswered():
		work.description, work.timeoutAt = "the WebSocket "+s.url+" has not answered", s.sentAt.Add(responseTimeout)
	case awaitsMoreMessages && s.receivedAt.Sub(s.sentAt) < responseTimeout:
		work.timeoutAt = s.receivedAt.Add(bodyTimeout)
	}
	return work
}
