//go:build soak

package integration

import (
	"maps"
	"slices"
	"testing"
)

func TestSoakWidgetNamesMatchChrome(t *testing.T) {
	assertNamesMatchChrome(t, slices.Sorted(maps.Keys(widgetPackages))...)
}
