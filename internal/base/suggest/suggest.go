// Package suggest turns a mistyped name into an error that suggests the correct one.
package suggest

import (
	"fmt"
	"strings"

	"github.com/xrash/smetrics"
)

// Closest returns the known name that is most similar to input, or ""
// if none is similar enough.
func Closest[S ~string](input string, known []S) S {
	const maxNameLength, minSimilarity = 200, 0.78
	if len(input) > maxNameLength {
		return ""
	}
	var best S
	bestScore := minSimilarity
	for _, name := range known {
		if score := smetrics.JaroWinkler(strings.ToLower(input), strings.ToLower(string(name)), 0.7, 4); score > bestScore {
			best, bestScore = name, score
		}
	}
	return best
}

// Unknown returns an error for an input that is not a known name of this kind. It suggests
// the closest name, or else lists them if they are few.
func Unknown[S ~string](kind, input string, known []S) error {
	const maxListLength = 16
	if closest := Closest(input, known); closest != "" {
		return fmt.Errorf("unknown %s %q; did you mean %q?", kind, input, closest)
	}
	if len(known) == 0 || len(known) > maxListLength {
		return fmt.Errorf("unknown %s %q", kind, input)
	}
	names := make([]string, len(known))
	for i, name := range known {
		names[i] = string(name)
	}
	return fmt.Errorf("unknown %s %q; choose from %s", kind, input, strings.Join(names, ", "))
}
