package capability

import (
	"fmt"
	"slices"
)

// A Verdict is the outcome of a policy for a request. Stricter verdicts are smaller,
// so min returns the stricter of two.
type Verdict uint8

// The verdicts, from strictest to most permissive.
const (
	Never   Verdict = iota // refused; nothing overrides it
	Deny                   // refused until the operator overrides it
	Ask                    // needs a confirmation for each call
	AskOnce                // needs a confirmation, which then applies to the origin
	Allow                  // runs
)

var verdictNames = [...]string{"never", "deny", "ask", "ask-once", "allow"}

func (v Verdict) String() string { return formatEnum(verdictNames[:], v) }

// Asks reports whether a confirmation decides.
func (v Verdict) Asks() bool { return v == Ask || v == AskOnce }

// MarshalText returns the verdict's name.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText parses a verdict's name.
func (v *Verdict) UnmarshalText(text []byte) error { return parseEnum(verdictNames[:], text, v) }

// A Zone is the risk class of an action, named by a colour.
type Zone uint8

// The zones, from strictest to most permissive.
const (
	Black  Zone = iota // never
	Red                // runs code or uploads files
	Orange             // enters data
	Yellow             // navigates, clicks or scrolls
	Green              // reads
)

var zoneNames = [...]string{"black", "red", "orange", "yellow", "green"}

func (z Zone) String() string { return formatEnum(zoneNames[:], z) }

// Verdict returns the verdict that corresponds to the zone.
func (z Zone) Verdict() Verdict {
	switch z {
	case Green, Yellow:
		return Allow
	case Orange:
		return AskOnce
	case Red:
		return Ask
	default:
		return Never
	}
}

// MarshalText returns the zone's colour.
func (z Zone) MarshalText() ([]byte, error) { return []byte(z.String()), nil }

// UnmarshalText parses a zone's colour.
func (z *Zone) UnmarshalText(text []byte) error { return parseEnum(zoneNames[:], text, z) }

func formatEnum[T ~uint8](names []string, value T) string {
	if int(value) >= len(names) {
		return names[0]
	}
	return names[value]
}

func parseEnum[T ~uint8](names []string, text []byte, result *T) error {
	i := slices.Index(names, string(text))
	if i < 0 {
		return fmt.Errorf("%q is not one of %v", text, names)
	}
	*result = T(i)
	return nil
}
