package remedy

import (
	"errors"
	"fmt"
	"slices"
	"testing"
)

func TestReasonAndRemediesSurviveWrapping(t *testing.T) {
	sentinel := NewError(Timeout, "timed out")
	expected := []Remedy{{Kind: RaiseTimeout}}
	err := fmt.Errorf("click: %w", Wrap(sentinel, "", expected...))
	if ReasonOf(err) != Timeout || !slices.Equal(Of(err), expected) || !errors.Is(err, sentinel) || err.Error() != "click: timed out" {
		t.Errorf("got %q with reason %q and remedies %v", err, ReasonOf(err), Of(err))
	}
	if outer := Wrap(err, TargetNotFound); ReasonOf(outer) != TargetNotFound || !slices.Equal(Of(outer), expected) {
		t.Errorf("outer error has reason %q and remedies %v", ReasonOf(outer), Of(outer))
	}
	if Wrap(nil, Failed) != nil {
		t.Error("Wrap(nil) is not nil")
	}
}

func TestRemediesAreReadableWithoutThisPackage(t *testing.T) {
	err, ok := errors.AsType[interface {
		error
		Remedies() []struct{ Kind, Value string }
	}](NewError(HostBlocked, "blocked", New(AllowHost, "example.com")))
	if !ok || err.Remedies()[0].Kind != "allow_host" || err.Remedies()[0].Value != "example.com" {
		t.Errorf("got %v, %t", err, ok)
	}
}
