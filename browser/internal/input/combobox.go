package input

import (
	"cmp"
	"context"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/browser/internal/snapshot"
)

// An optionSearch looks for one label in the popup of a combobox or in a listbox.
type optionSearch struct {
	snapshot.Control
	request    injected.FillRequest
	match      injected.OptionMatch
	seenLabels []string
	wasOpen    bool // before the action
	isFiltered bool
}

func (s *optionSearch) isFinished() bool { return s.match.OptionID != 0 || len(s.match.Duplicates) > 0 }

// selectCustomOptions chooses options of a widget that the page draws. It keeps the other options of a multiple selection.
func (c *Controller) selectCustomOptions(ctx context.Context, control snapshot.Control, labels []string) error {
	if control.Actionability != injected.ReadOnly && control.Actionability != "" {
		return control.ToActionabilityError(control.Actionability)
	}
	wasOpen := false
	for i, label := range labels {
		search := &optionSearch{Control: control, request: newFillRequest(ctx, control.Element, label)}
		state, err := control.Doc.Call(ctx, injected.BeginSelection, injected.SelectionRequest{ID: control.ID, Text: label, IsFirst: i == 0})
		if i == 0 {
			wasOpen = state.IsOpen
		}
		search.wasOpen = wasOpen
		if err == nil && !state.IsSelected && !state.IsOpen {
			err = c.clickElement(ctx, control.Element)
		}
		if err != nil && i == 0 {
			return err
		}
		if err == nil && !state.IsSelected {
			err = c.chooseOption(ctx, search)
		}
		if err != nil {
			_ = c.closePopup(ctx, control.Element, wasOpen) // The first error is the cause.
			return preventRetry(err)
		}
	}
	if err := c.closePopup(ctx, control.Element, wasOpen); err != nil || len(labels) == 1 {
		return err
	}
	// A widget that takes one option has replaced each with the next.
	return c.verifyValue(ctx, control.Element, injected.CheckChosenOption, newFillRequest(ctx, control.Element, labels[0]), labels[0], "it may take only one option")
}

func (c *Controller) closePopup(ctx context.Context, e snapshot.Element, wasOpen bool) error {
	if isOpen, err := e.Doc.Call(ctx, injected.IsPopupOpen, e.ID); err != nil || !isOpen || wasOpen {
		return preventRetry(err)
	}
	return c.pressEscape(ctx, e)
}

func (c *Controller) chooseOption(ctx context.Context, s *optionSearch) error {
	label := s.request.Text
	if err := c.searchOption(ctx, s); err != nil {
		return err
	}
	switch {
	case len(s.match.Duplicates) > 0:
		return newDuplicateOptionError(s.Element, label, s.match.Duplicates, "click the one that you mean")
	case s.match.OptionID == 0:
		return newMissingOptionError(s.Element, label, s.seenLabels)
	case s.match.IsSelected:
		return nil
	}
	// A virtual list may render the option again as it scrolls into view.
	if err := c.tab.Retry(ctx, func(ctx context.Context) error {
		option := snapshot.Element{Doc: s.Doc, ID: s.match.OptionID, Role: "option", Name: label}
		err := c.clickElement(ctx, option)
		if page.HasError[page.RetryableError](err) {
			return cmp.Or(preventRetry(c.readOptions(ctx, s)), err)
		}
		return preventRetry(err)
	}); err != nil {
		return err
	}
	result, err := s.Doc.Call(ctx, injected.CheckChosenOption, s.request)
	if err != nil || result.Matches {
		return preventRetry(err)
	}
	// Some widgets commit as they close. After a filter, the input's text would then pass for the value.
	if !s.isFiltered {
		if err := c.closePopup(ctx, s.Element, s.wasOpen); err != nil {
			return err
		}
	}
	return c.verifyValue(ctx, s.Element, injected.CheckChosenOption, s.request, label, "")
}

// searchOption looks at the rendered options, then filters them by the label, then scrolls through the unfiltered list.
func (c *Controller) searchOption(ctx context.Context, s *optionSearch) error {
	if err := c.readOptions(ctx, s); err != nil || s.isFinished() {
		return err
	}
	if s.match.FilterID != 0 {
		return c.searchByFilter(ctx, s)
	}
	if isOpen, err := s.Doc.Call(ctx, injected.IsPopupOpen, s.ID); err != nil {
		return err
	} else if !isOpen {
		if err := c.runInput(ctx, s.Doc, func(ctx context.Context) error {
			return c.focusAndPress(ctx, s.Element, injected.CaretUnchanged, []keystroke{getNamedKey("arrowdown")})
		}); err != nil {
			return err
		}
	}
	return c.searchByScrolling(ctx, s)
}

// searchByFilter leaves the label in the input only if that has found one option.
func (c *Controller) searchByFilter(ctx context.Context, s *optionSearch) error {
	e := s.Element
	e.ID, s.isFiltered = s.match.FilterID, s.match.FilterID == s.ID
	filter, err := e.InspectControl(ctx)
	if err == nil {
		err = c.checkTextInput(ctx, filter, s.request.Text, false)
	}
	if err != nil {
		return err
	}
	if err := c.sendFill(ctx, textFill{Control: filter, request: newFillRequest(ctx, e, s.request.Text)}); err != nil {
		return err
	}
	stopInterceptors(ctx, s.Doc)
	if err := c.searchByScrolling(ctx, s); err != nil || s.match.OptionID != 0 {
		return err
	}
	if err := c.runInput(ctx, s.Doc, func(ctx context.Context) error {
		_, err := s.Doc.Call(ctx, injected.RemoveFilter, filter.ID)
		return err
	}); err != nil {
		return err
	}
	return c.searchByScrolling(ctx, s) // The page may filter by something other than the label.
}

// searchByScrolling reads the list from its start to its end. An empty list may still be loading, so it is read again for a while.
func (c *Controller) searchByScrolling(ctx context.Context, s *optionSearch) error {
	if s.isFinished() {
		return nil
	}
	if _, err := waitForPostcondition(ctx, s.Doc, func() (bool, error) {
		err := c.readOptions(ctx, s)
		return s.isFinished() || len(s.match.Options) > 1, err
	}); err != nil {
		return err
	}
	for toStart := true; !s.isFinished(); toStart = false {
		hasScrolled, err := s.Doc.Call(ctx, injected.ScrollOptions, injected.OptionScrollRequest{ID: s.ID, ToStart: toStart})
		if err == nil {
			err = c.readOptions(ctx, s)
		}
		if err != nil || !hasScrolled {
			return err
		}
	}
	return nil
}

func (c *Controller) readOptions(ctx context.Context, s *optionSearch) (err error) {
	s.match, err = s.Doc.Call(ctx, injected.FindOption, s.request)
	s.seenLabels = append(s.seenLabels, s.match.Options...)
	return err
}
