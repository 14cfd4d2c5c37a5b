package action

import (
	"errors"

	"example.com/glass/browser"
)

// checkLocation rejects a location that has no target and no point, or only one coordinate. names lists its inputs.
func checkLocation(names, target string, x, y *float64) error {
	if (x == nil) != (y == nil) || x == nil && target == "" {
		return errors.New("give " + names + "; with a target, the coordinates are an offset from its top left corner")
	}
	return checkOptionalTarget(target)
}

func newLocation(target string, x, y *float64) browser.Location {
	location := browser.Location{Target: parseOptionalTarget(target)}
	if x != nil {
		location.Point = &browser.Point{X: *x, Y: *y}
	}
	return location
}

const locationInputNames = "a target, or both x and y"
