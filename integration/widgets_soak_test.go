//go:build soak

package integration

import (
	"maps"
	"slices"
	"testing"
)

func TestSoakWidgets(t *testing.T) {
	driveWidgets(t, slices.Sorted(maps.Keys(widgetPackages))...)
}
