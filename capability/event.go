package capability

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"
)

// A Kind says what an event is about.
type Kind string

// The kinds of event.
const (
	KindCall       Kind = "call"       // an action is about to run
	KindUse        Kind = "use"        // a capability is about to be used
	KindResult     Kind = "result"     // an action has ended
	KindQuestion   Kind = "question"   // a person is asked
	KindAnswer     Kind = "answer"     // a person or a token has answered
	KindUnanswered Kind = "unanswered" // there was no one to ask
	KindDenial     Kind = "denial"     // the gate refused
	KindToken      Kind = "token"      // a token was made
	KindPage       Kind = "page"       // a page was loaded: Origin, URL and Title
	KindHost       Kind = "host"       // a host was reached: Host, with Resource and Private
	KindBlock      Kind = "block"      // the host guard refused: Host and Detail
	KindDrop       Kind = "drop"       // a request between actions was dropped: Method and URL
	KindRevocation Kind = "revocation" // a grant was revoked, cut down or suspended
	KindPolicy     Kind = "policy"     // a session started under a policy, or a policy changed
)

// The results of an action.
const (
	resultDone        = "done"
	resultFailed      = "failed"
	resultCancelled   = "cancelled"
	resultDenied      = "denied"
	resultUnconfirmed = "unconfirmed"
)

// An Event is one line of the audit log. It must hold no typed text or secret.
type Event struct {
	Time       time.Time  `json:"time"`
	Kind       Kind       `json:"kind"`
	Session    string     `json:"session,omitempty"`
	Run        string     `json:"run,omitempty"`  // tells apart sessions that reuse a name
	Call       uint64     `json:"call,omitempty"` // the call's number in its run
	Action     string     `json:"action,omitempty"`
	Capability Capability `json:"capability,omitempty"`
	Origin     string     `json:"origin,omitempty"`
	Method     string     `json:"method,omitempty"`
	URL        string     `json:"url,omitempty"` // the gate removes credentials, query and fragment
	Title      string     `json:"title,omitempty"`
	Path       string     `json:"path,omitempty"`
	Host       string     `json:"host,omitempty"`     // HOST or HOST:PORT
	Resource   bool       `json:"resource,omitempty"` // the host is not known to have served a page
	Private    string     `json:"private,omitempty"`  // the host's address, if that is not public
	Shape      string     `json:"shape,omitempty"`    // the names and types of the input
	Verdict    string     `json:"verdict,omitempty"`
	Source     string     `json:"source,omitempty"` // the preset or rule that decided
	By         string     `json:"by,omitempty"`     // the person, token, grant, hook or flag that confirmed
	Result     string     `json:"result,omitempty"`
	Detail     string     `json:"detail,omitempty"` // in glass's own words
}

func eventFor(kind Kind, r Request) Event {
	return Event{Kind: kind, Action: r.Action, Capability: r.Capability, Origin: r.Origin, Method: r.Method, URL: r.URL, Path: r.Path}
}

func passEvent(s *scope, r Request, d Decision, by string) Event {
	e := eventFor(KindUse, r)
	if r.Capability == "" {
		e.Kind, e.Shape = KindCall, shapeOf(s.call.Input)
	}
	e.Verdict, e.Source, e.By = d.Verdict.String(), d.Source, by
	return e
}

func questionEvent(q Question) Event {
	e := eventFor(KindQuestion, q.Request)
	e.Verdict, e.Source, e.Detail = q.Verdict.String(), q.Source, q.Reason
	return e
}

func answerEvent(q Question, answer Answer, by string) Event {
	e := eventFor(KindAnswer, q.Request)
	e.By, e.Result, e.Detail = by, "no", string(cmp.Or(answer.Scope, Once))
	if answer.Allow {
		e.Result = "yes"
	}
	return e
}

// withoutQuery keeps only the parts of a URL that say where it goes.
func withoutQuery(address string) string {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Scheme == "":
		return ""
	case u.Opaque != "" || u.Scheme == "data" || u.Scheme == "javascript": // these are all content
		return u.Scheme + ":"
	}
	path, _, _ := strings.Cut(u.EscapedPath(), ";") // as in ;jsessionid=
	return u.Scheme + "://" + u.Host + path
}

// shapeOf gives the names and types of a JSON object's members, and none of their values.
func shapeOf(input []byte) string {
	var members map[string]json.RawMessage
	if json.Unmarshal(input, &members) != nil {
		return ""
	}
	types := map[byte]string{'"': "string", '{': "object", '[': "array", 't': "boolean", 'f': "boolean", 'n': "null"}
	var shape []string
	for _, name := range slices.Sorted(maps.Keys(members)) {
		shape = append(shape, name+":"+cmp.Or(types[members[name][0]], "number"))
	}
	return strings.Join(shape, " ")
}
