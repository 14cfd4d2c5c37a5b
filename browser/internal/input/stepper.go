package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/snapshot"
)

// fillSteppers sets an ARIA slider or spin button, or each section of a date or time field.
func (c *Controller) fillSteppers(ctx context.Context, control snapshot.Control, text string) error {
	if err := control.ToActionabilityError(control.Actionability); err != nil {
		return err
	}
	steppers, err := control.Doc.Call(ctx, injected.ReadSteppers, control.ID)
	if err != nil {
		return err
	}
	if len(steppers) == 0 {
		return control.ToActionabilityError(injected.Detached)
	}
	parts, err := splitStepperText(text, steppers)
	if err != nil {
		return fmt.Errorf("%s %w; nothing was entered", control.Element, err)
	}
	if err := c.checkTextInput(ctx, control, text, false); err != nil {
		return err
	}
	if err := c.runInput(ctx, control.Doc, func(ctx context.Context) error {
		for i, stepper := range steppers {
			e := control.Element
			e.ID = stepper.ID
			if err := c.setStepper(ctx, e, stepper, parts[i]); err != nil && i == 0 {
				return err
			} else if err != nil {
				return preventRetry(err)
			}
		}
		return nil
	}); err != nil {
		return err
	}
	holds, err := waitForPostcondition(ctx, control.Doc, func() (_ bool, err error) {
		steppers, err = control.Doc.Call(ctx, injected.ReadSteppers, control.ID)
		return len(steppers) == 0 || slices.EqualFunc(steppers, parts, hasStepperValue), err
	})
	if holds {
		return err
	}
	var actual *string
	if !control.Sensitive && newFillRequest(ctx, control.Element, "").Access.Ordinary {
		actual = new(formatSteppers(steppers))
	}
	return c.newMismatchError(control.Element, strings.Join(parts, " "), actual, "")
}

// splitStepperText returns the part of text for each stepper. A YYYY-MM-DD date may have another order than its sections.
func splitStepperText(text string, steppers []injected.Stepper) ([]string, error) {
	parts := []string{strings.TrimSpace(text)}
	if len(steppers) > 1 {
		parts = strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	if len(parts) != len(steppers) {
		return nil, fmt.Errorf("has %d sections, and the text has %d parts", len(steppers), len(parts))
	}
	if _, isDate := parseISODate(text[:min(len(text), len("2006-01-02"))]); isDate && len(parts) >= 3 {
		year, month, day := parts[0], parts[1], parts[2]
		for i, stepper := range steppers[:3] {
			switch {
			case stepper.Max == nil || *stepper.Max > 31:
				parts[i] = year
			case *stepper.Max == 12:
				parts[i] = month
			default:
				parts[i] = day
			}
		}
	}
	for i, stepper := range steppers {
		number, err := strconv.ParseFloat(parts[i], 64)
		switch {
		case err != nil && stepper.Editable && len(steppers) > 1: // A section may be AM or PM.
		case err != nil || math.IsNaN(number) || math.IsInf(number, 0):
			return nil, errors.New("takes a number")
		case len(steppers) == 1 && stepper.Min != nil && stepper.Max != nil && (number < *stepper.Min || number > *stepper.Max):
			return nil, fmt.Errorf("takes a number from %g to %g", *stepper.Min, *stepper.Max)
		}
	}
	return parts, nil
}

func hasStepperValue(stepper injected.Stepper, text string) bool {
	const tolerance = 1e-9
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return strings.EqualFold(stepper.Text, text)
	}
	return stepper.Value != nil && math.Abs(*stepper.Value-number) < tolerance
}

func formatSteppers(steppers []injected.Stepper) string {
	texts := make([]string, len(steppers))
	for i, stepper := range steppers {
		if texts[i] = stepper.Text; stepper.Value != nil {
			texts[i] = strconv.FormatFloat(*stepper.Value, 'f', -1, 64)
		}
	}
	return strings.Join(texts, " ")
}

// setStepper types text into an editable stepper, and moves any other with its keys.
func (c *Controller) setStepper(ctx context.Context, e snapshot.Element, stepper injected.Stepper, text string) error {
	if hasStepperValue(stepper, text) {
		return nil
	}
	if !stepper.Editable {
		return c.stepToValue(ctx, e, stepper, text)
	}
	if _, err := strconv.ParseFloat(text, 64); err != nil {
		text = string([]rune(text)[:1]) // The initial selects AM or PM.
	}
	return c.focusAndPress(ctx, e, injected.CaretSelectAll, newKeystrokes(text))
}

// stepToValue presses keys until the stepper has the value, or no key brings it closer.
// It measures each key's step, since ARIA does not expose it.
func (c *Controller) stepToValue(ctx context.Context, e snapshot.Element, stepper injected.Stepper, text string) error {
	const minPagingStepCount = 20
	expected, _ := strconv.ParseFloat(text, 64) // splitStepperText has validated it.
	getDistance := func() float64 { return expected - *cmp.Or(stepper.Value, new(0.0)) }
	hasSentKeys := false
	// pressKey presses the key of pair that moves towards the value, and returns the size of one step.
	pressKey := func(pair [2]string, count int) (float64, error) {
		distance, key := getDistance(), getNamedKey(pair[0])
		if distance < 0 {
			key = getNamedKey(pair[1])
		}
		err := c.focusAndSend(ctx, e, injected.CaretUnchanged, func() error { return c.sendKey(ctx, key) })
		if err != nil && !hasSentKeys {
			return 0, err
		}
		for hasSentKeys = true; err == nil && count > 1; count-- {
			err = c.sendKey(ctx, key)
		}
		steppers, readErr := e.Doc.Call(ctx, injected.ReadSteppers, e.ID)
		if err = cmp.Or(err, readErr); err != nil || len(steppers) == 0 {
			return 0, preventRetry(err)
		}
		stepper = steppers[0]
		return math.Abs(distance - getDistance()), nil
	}
	for _, pair := range [][2]string{{"arrowup", "arrowdown"}, {"arrowright", "arrowleft"}} {
		step, err := pressKey(pair, 1)
		if err != nil || hasStepperValue(stepper, text) {
			return err
		}
		if step == 0 {
			continue
		}
		if pageKeys := [2]string{"pageup", "pagedown"}; math.Abs(getDistance()) >= minPagingStepCount*step {
			var pageStep float64
			if pageStep, err = pressKey(pageKeys, 1); err == nil && pageStep > 0 && math.Abs(getDistance()) >= pageStep {
				_, err = pressKey(pageKeys, int(math.Abs(getDistance())/pageStep))
			}
		}
		for previousDistance := math.Inf(1); err == nil && math.Abs(getDistance()) < previousDistance && math.Abs(getDistance()) > step/2; {
			previousDistance = math.Abs(getDistance())
			_, err = pressKey(pair, int(math.Round(previousDistance/step)))
		}
		return err
	}
	return nil
}
