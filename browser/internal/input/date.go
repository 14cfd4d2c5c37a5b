package input

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/snapshot"
)

var datePlaceholderPattern = regexp.MustCompile(`(?i)\b(?:dd[-./ ]+mm[-./ ]+yyyy|mm[-./ ]+dd[-./ ]+yyyy|yyyy[-./ ]+mm[-./ ]+dd)\b`)

func parseISODate(text string) (time.Time, bool) {
	date, err := time.Parse(time.DateOnly, text)
	return date, err == nil
}

// fillDate enters date in the format of the field's placeholder, or else in the calendar that the field opens, or else as it is.
func (c *Controller) fillDate(ctx context.Context, control snapshot.Control, date time.Time) error {
	isReadOnly := control.Actionability == injected.ReadOnly
	if format := datePlaceholderPattern.FindString(control.Placeholder); format != "" && !isReadOnly {
		layout := strings.NewReplacer("yyyy", "2006", "mm", "01", "dd", "02").Replace(strings.ToLower(format))
		return c.fillText(ctx, control, date.Format(layout), false)
	}
	text := date.Format(time.DateOnly)
	if control.Actionability != "" && !isReadOnly {
		return control.ToActionabilityError(control.Actionability)
	}
	if err := c.checkTextInput(ctx, control, text, false); err != nil {
		return err
	}
	readCalendar := func() (*injected.Calendar, error) {
		return control.Doc.Call(ctx, injected.ReadCalendar, injected.CalendarRequest{ID: control.ID, Day: date.Day()})
	}
	if _, err := control.Doc.Call(ctx, injected.IgnoreOpenCalendars, control.ID); err != nil {
		return err
	}
	if err := c.setFocused(ctx, control.Element, true); err != nil {
		return err
	}
	calendar, err := readCalendar()
	if err == nil && calendar == nil && isReadOnly {
		if err = c.clickElement(ctx, control.Element); err != nil {
			return err
		}
		calendar, err = readCalendar()
	}
	switch {
	case err != nil:
		return preventRetry(err)
	case calendar == nil && isReadOnly:
		return newPostconditionError("%s is read-only, and a click on it opened no calendar", control.Element)
	case calendar == nil:
		return c.fillText(ctx, control, text, false)
	}
	if err := c.pickDate(ctx, control.Element, date, calendar, readCalendar); err != nil {
		if calendar, _ := readCalendar(); calendar != nil {
			_ = c.pressEscape(ctx, control.Element) // The first error is the cause.
		}
		return preventRetry(err)
	}
	return c.verifyValue(ctx, control.Element, injected.CheckPickedDate, newFillRequest(ctx, control.Element, text), text, "")
}

// pickDate moves the calendar of field to the month of date, and clicks its day.
func (c *Controller) pickDate(ctx context.Context, field snapshot.Element, date time.Time, calendar *injected.Calendar, readCalendar func() (*injected.Calendar, error)) (err error) {
	getMonthOffset := func() int { return 12*(date.Year()-calendar.Year) + int(date.Month()) - calendar.Month }
	newPart := func(id int, name string) snapshot.Element {
		return snapshot.Element{Doc: field.Doc, ID: id, Role: "the calendar's " + name}
	}
	for canSetYear := true; calendar != nil; canSetYear = false {
		offset := getMonthOffset()
		buttonID := calendar.NextID
		if offset < 0 {
			buttonID = calendar.PreviousID
		}
		switch {
		case offset == 0 && calendar.DayID != 0:
			return c.clickOnce(ctx, newPart(calendar.DayID, "day"))
		case canSetYear && calendar.YearID != 0 && max(offset, -offset) > 12:
			var yearControl snapshot.Control
			if yearControl, err = newPart(calendar.YearID, "year").InspectControl(ctx); err == nil {
				err = c.fillControl(ctx, yearControl, strconv.Itoa(date.Year()))
			}
		case offset != 0 && buttonID != 0:
			err = c.clickOnce(ctx, newPart(buttonID, "month button"))
		}
		if err != nil {
			return err
		}
		if calendar, err = readCalendar(); err != nil || calendar != nil && max(getMonthOffset(), -getMonthOffset()) >= max(offset, -offset) {
			break
		}
	}
	return cmp.Or(err, newPostconditionError("the calendar of %s does not offer that date", field))
}
