package policy

import (
	"errors"
	"maps"
	"slices"

	"example.com/glass/capability"
	"example.com/glass/preset"
)

// limitsConfig is the [limits] table. A key that is absent keeps the value of the layer below.
type limitsConfig struct {
	Rate     *int           `toml:"rate"`
	Rates    map[string]int `toml:"rates"`
	Denials  *int           `toml:"denials"`
	Steps    *int           `toml:"steps"`
	Failures *int           `toml:"failures"`
	Tripwire *bool          `toml:"tripwire"`
}

func defaultLimits(p preset.Preset) capability.Limits {
	if p.Name != preset.UntrustedMCP.Name {
		return capability.Limits{}
	}
	return capability.Limits{Rate: 600, Denials: 50, Steps: 1000, Failures: 10, Tripwire: true}
}

func (w limitsConfig) validate() error {
	counts := slices.Collect(maps.Values(w.Rates))
	for _, count := range []*int{w.Rate, w.Denials, w.Steps, w.Failures} {
		if count != nil {
			counts = append(counts, *count)
		}
	}
	if slices.ContainsFunc(counts, func(n int) bool { return n < 0 }) {
		return errors.New("a limit cannot be negative; 0 turns it off")
	}
	return nil
}

func (w limitsConfig) applyTo(l capability.Limits) capability.Limits {
	overrideIfSet(&l.Rate, w.Rate)
	overrideIfSet(&l.Denials, w.Denials)
	overrideIfSet(&l.Steps, w.Steps)
	overrideIfSet(&l.Failures, w.Failures)
	overrideIfSet(&l.Tripwire, w.Tripwire)
	rates := map[string]int{}
	maps.Copy(rates, l.Rates)
	for action, rate := range w.Rates {
		rates[normalizeName(action)] = rate
	}
	l.Rates = rates
	return l
}

func overrideIfSet[T any](value, override *T) {
	if override != nil {
		*value = *override
	}
}

func intersectLimits(a, b capability.Limits) capability.Limits {
	lower := func(x, y int) int {
		if x == 0 || y == 0 {
			return max(x, y)
		}
		return min(x, y)
	}
	intersection := capability.Limits{
		Rate: lower(a.Rate, b.Rate), Denials: lower(a.Denials, b.Denials), Steps: lower(a.Steps, b.Steps),
		Failures: lower(a.Failures, b.Failures), Tripwire: a.Tripwire || b.Tripwire, Rates: map[string]int{},
	}
	for _, rates := range []map[string]int{a.Rates, b.Rates} {
		for action := range rates {
			intersection.Rates[action] = lower(a.RateOf(action), b.RateOf(action))
		}
	}
	return intersection
}
