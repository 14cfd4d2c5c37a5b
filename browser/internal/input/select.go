package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/glass/browser/internal/enforce"
	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/browser/internal/snapshot"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/internal/base/sanitize"
	"example.com/glass/internal/base/suggest"
)

const maxListedOptions = 30

// Select chooses options of a <select>, a listbox or a combobox.
func (c *Controller) Select(ctx context.Context, target snapshot.Target, options []string) error {
	if len(options) == 0 {
		return errors.New("no option was given")
	}
	return c.retryOnControl(ctx, target, func(ctx context.Context, control snapshot.Control) error {
		switch {
		case control.Kind == injected.SelectControl:
			return c.selectNativeOptions(ctx, control, options)
		case control.HasOptions, control.Kind == injected.TextControl: // An autocomplete may have no role.
			return c.selectCustomOptions(ctx, control, options)
		}
		return fmt.Errorf("%s is not a list of options; click it, and then click the option", control.Element)
	})
}

func (c *Controller) selectNativeOptions(ctx context.Context, control snapshot.Control, labels []string) error {
	if len(labels) > 1 && !control.Multiple {
		return fmt.Errorf("%s takes one option, not %d", control.Element, len(labels))
	}
	if err := control.ToActionabilityError(control.Actionability); err != nil {
		return err
	}
	request := injected.SelectRequest{ID: control.ID, Labels: labels, Access: enforce.GetValueAccess(ctx, control.Doc)}
	match, err := control.Doc.Call(ctx, injected.MatchOptions, request)
	switch {
	case err != nil || match.Actionability != "":
		return cmp.Or(err, control.ToActionabilityError(match.Actionability))
	case len(match.Duplicates) > 0:
		return newDuplicateOptionError(control.Element, *match.Label, match.Duplicates, "give the option's value")
	case match.Label != nil:
		return page.RetryableError{Err: newMissingOptionError(control.Element, *match.Label, match.Options)}
	case match.IsSelected:
		return nil
	case control.Sensitive:
		if err := c.enforcer.CheckSensitiveInput(); err != nil {
			return err
		}
	}
	if err := c.runInput(ctx, control.Doc, func(ctx context.Context) error {
		code, err := control.Doc.Call(ctx, injected.SelectMatchedOptions, control.ID)
		return cmp.Or(preventRetry(err), control.ToActionabilityError(code))
	}); err != nil {
		return err
	}
	return c.verifyValue(ctx, control.Element, injected.CheckSelectedOptions, request, strings.Join(labels, ", "), "")
}

// addSelectHint adds to findErr that target, which matches nothing, is an option of a closed <select>.
func (c *Controller) addSelectHint(ctx context.Context, target snapshot.Target, findErr error) error {
	if !page.HasError[*snapshot.NoMatchError](findErr) {
		return findErr
	}
	doc, err := c.tab.MainDocument(ctx)
	if err != nil {
		return findErr
	}
	if id, _ := doc.Call(ctx, injected.FindSelectWithOption, target.GetLabel()); id != 0 { // The hint is optional.
		return fmt.Errorf("%w; it is an option of %s, so use `select`", findErr, c.reader.WithRef(snapshot.Element{Doc: doc, ID: id, Role: "combobox"}))
	}
	return findErr
}

func newDuplicateOptionError(e snapshot.Element, label string, descriptions []string, hint string) error {
	listed := sanitize.Line(strings.Join(descriptions[:min(len(descriptions), maxListedOptions)], "; "))
	return remedy.NewError(remedy.TargetAmbiguous, fmt.Sprintf("%s has %d options labelled %q, so %s: %s", e, len(descriptions), sanitize.Truncate(label, 80), hint, listed))
}

func newMissingOptionError(e snapshot.Element, label string, options []string) error {
	isListed := map[string]bool{}
	options = slices.DeleteFunc(options, func(option string) bool {
		defer func() { isListed[option] = true }()
		return isListed[option]
	})
	return remedy.NewError(remedy.TargetNotFound, fmt.Sprintf("%s has no option %q to choose; %s", e, sanitize.Truncate(label, 80), formatOptions(label, options)))
}

func formatOptions(missing string, options []string) string {
	if len(options) == 0 {
		return "it shows no options"
	}
	var quoted []string
	for _, option := range options[:min(len(options), maxListedOptions)] {
		quoted = append(quoted, fmt.Sprintf("%q", sanitize.Line(option)))
	}
	text := "its options: " + strings.Join(quoted, ", ")
	if omittedCount := len(options) - maxListedOptions; omittedCount > 0 {
		text += fmt.Sprintf(" and %d more", omittedCount)
		if closest := suggest.Closest(missing, options); closest != "" {
			text += fmt.Sprintf("; the closest is %q", sanitize.Line(closest))
		}
	}
	return text
}
