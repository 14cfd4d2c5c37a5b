package snapshot

import (
	"strconv"
	"sync"

	"example.com/glass/browser/internal/page"
	"example.com/glass/outline"
)

// A RefTable assigns refs to elements, and never reuses one. The zero value is ready to use.
type RefTable struct {
	mu                 sync.Mutex
	lastRef            int
	lastDocumentNumber int
	elements           map[int]Element // by ref
	byDocument         map[*page.Document]*documentState
	byNumber           map[int]*documentState
}

// documentState is what snapshots keep for one document.
type documentState struct {
	doc          *page.Document
	number       int
	refs         map[int]int          // by element id; the RefTable's lock guards it
	cache        snapshotCache        // used only by the operation in progress
	listeners    page.ListenerTargets // likewise
	frameElement Element              // of a frame, in its parent document; the RefTable's lock guards it
}

func formatRef(ref int) string { return "e" + strconv.Itoa(ref) }

// registerDocument returns the state of doc. For a new one, it removes the state of destroyed documents.
func (t *RefTable) registerDocument(doc *page.Document) *documentState {
	t.mu.Lock()
	defer t.mu.Unlock()
	if state := t.byDocument[doc]; state != nil {
		return state
	}
	if t.byDocument == nil {
		t.byDocument, t.byNumber, t.elements = map[*page.Document]*documentState{}, map[int]*documentState{}, map[int]Element{}
	}
	for old, state := range t.byDocument {
		if old.IsDestroyed() {
			for _, ref := range state.refs {
				delete(t.elements, ref)
			}
			delete(t.byDocument, old)
			delete(t.byNumber, state.number)
		}
	}
	t.lastDocumentNumber++
	state := &documentState{doc: doc, number: t.lastDocumentNumber, refs: map[int]int{}}
	t.byDocument[doc], t.byNumber[state.number] = state, state
	return state
}

// removeElements drops the refs of elements that the page has garbage-collected.
func (t *RefTable) removeElements(state *documentState, ids []int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, id := range ids {
		delete(t.elements, state.refs[id])
		delete(state.refs, id)
	}
}

// assignRefs sets the ref of each node that shows one, in document order.
func (t *RefTable) assignRefs(root *outline.Node) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for n := range root.All() {
		if n.NeedsRef() {
			n.Ref = t.ensureRefLocked(n.Element)
		}
	}
}

// ensureRef returns an element's ref, or "" if its document is no longer registered.
func (t *RefTable) ensureRef(key outline.Element) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.ensureRefLocked(key)
}

func (t *RefTable) ensureRefLocked(key outline.Element) string {
	state := t.byNumber[key.Document]
	if state == nil {
		return ""
	}
	ref, ok := state.refs[key.ID]
	if !ok {
		t.lastRef++
		ref = t.lastRef
		state.refs[key.ID], t.elements[ref] = ref, Element{Doc: state.doc, ID: key.ID}
	}
	return formatRef(ref)
}

// lookup returns the element of a ref. Its Doc is nil if the ref is stale or was never issued.
func (t *RefTable) lookup(ref int) (_ Element, issued bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	e := t.elements[ref]
	if e.Doc != nil && e.Doc.IsDestroyed() {
		e = Element{}
	}
	return e, ref <= t.lastRef
}

func (t *RefTable) setFrameElement(doc *page.Document, frameElement Element) {
	state := t.registerDocument(doc)
	t.mu.Lock()
	defer t.mu.Unlock()
	state.frameElement = frameElement
}

// getFrameElement returns the element whose frame shows doc, or the zero Element for a main document.
func (t *RefTable) getFrameElement(doc *page.Document) Element {
	t.mu.Lock()
	defer t.mu.Unlock()
	if state := t.byDocument[doc]; state != nil {
		return state.frameElement
	}
	return Element{}
}

// getIDInDocument returns the id in doc of e or of the frame that contains it, or 0.
func (t *RefTable) getIDInDocument(e Element, doc *page.Document) int {
	for e.Doc != nil && e.Doc != doc {
		e = t.getFrameElement(e.Doc)
	}
	return e.ID
}

func (t *RefTable) getElementKey(e Element) outline.Element {
	return outline.Element{Document: t.registerDocument(e.Doc).number, ID: e.ID}
}
