package snapshot

import (
	"fmt"
	"strings"

	"example.com/glass/internal/base/remedy"
	"example.com/glass/internal/base/sanitize"
)

// A NoMatchError reports that no element matches a target.
type NoMatchError struct {
	Target  Target
	Closest []string

	isScope bool // Target is the scope of another
}

func (e *NoMatchError) Error() string {
	text := "nothing visible matches " + e.Target.quote()
	if e.isScope {
		text = "nothing visible matches the scope " + e.Target.quote()
	}
	switch {
	case e.Target.scope != nil:
		return fmt.Sprintf("nothing visible matches %s within %s; observe shows what is there", e.Target.withoutScope().quote(), e.Target.scope.quote())
	case e.Target.css == "" && strings.IndexAny(e.Target.source, "#.[") == 0:
		return text + "; for a selector, write css=" + sanitize.Truncate(e.Target.source, 120)
	case len(e.Closest) > 0:
		return text + "; the closest: " + strings.Join(e.Closest, ", ")
	case e.Target.css != "":
		return "nothing matches " + e.Target.quote() + "; html shows the page's markup"
	case e.Target.isPlainName() && !e.isScope:
		return text + " by name; observe lists the names, and text=WORDS matches any text"
	}
	return text + "; observe shows what is there"
}

// ReasonCode returns the stable code of the error.
func (*NoMatchError) ReasonCode() string { return remedy.TargetNotFound }

// An AmbiguousError reports that several elements match a target.
type AmbiguousError struct {
	Target     Target
	Count      int
	Candidates []string // the first few matches
}

func (e *AmbiguousError) Error() string {
	text := fmt.Sprintf("%d elements match %s; choose one by its ref, or write SCOPE >> TARGET with the text of its row:\n  %s", e.Count, e.Target.quote(), strings.Join(e.Candidates, "\n  "))
	if omittedCount := e.Count - len(e.Candidates); omittedCount > 0 {
		text += fmt.Sprintf("\n  and %d more", omittedCount)
	}
	return text
}

// ReasonCode returns the stable code of the error.
func (*AmbiguousError) ReasonCode() string { return remedy.TargetAmbiguous }

// A GoneError reports that a ref names no element of the tab. A retry will not help.
type GoneError struct {
	Ref    string
	reason string
}

func (e *GoneError) Error() string { return e.Ref + " " + e.reason }

// ReasonCode returns the stable code of the error.
func (*GoneError) ReasonCode() string { return remedy.StaleRef }

const staleRefReason = "is gone: its element has left the page; observe gives the current refs"

func newStaleRefError(ref string) *GoneError { return &GoneError{ref, staleRefReason} }
