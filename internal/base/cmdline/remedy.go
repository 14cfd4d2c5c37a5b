package cmdline

import (
	"cmp"
	"strings"

	"example.com/glass/internal/base/remedy"
)

// HostPlaceholder is the value of an allow_host remedy whose host the operator must choose.
const HostPlaceholder = "HOST"

// RemedyFlags returns the command-line arguments that apply remedies in a retry.
// It omits the remedies that the operator must decide on; see [RemedyHint].
func RemedyFlags(remedies []remedy.Remedy) (flags []string) {
	for _, r := range remedies {
		switch r.Kind {
		case remedy.AllowHost:
			flags = append(flags, "--policy-allow-host", cmp.Or(r.Value, HostPlaceholder))
		case remedy.AllowPrivate:
			flags = append(flags, "--policy-allow-private", r.Value)
		case remedy.AllowCapability:
			flags = append(flags, "--policy-allow", r.Value)
		case remedy.Confirm:
			flags = append(flags, "--policy-confirm", r.Value)
		case remedy.TrustProxy:
			flags = append(flags, "--policy-trust-proxy")
		}
	}
	return flags
}

// RemedyHint returns the suffix of an error message that describes the remedies
// which [RemedyFlags] omits, such as "; raise --timeout", or "" if there are none.
func RemedyHint(remedies []remedy.Remedy) string {
	var hint strings.Builder
	for _, r := range remedies {
		flag := "--" + strings.ReplaceAll(r.Value, "_", "-")
		switch r.Kind {
		case remedy.DisableSandbox:
			hint.WriteString("; only for pages that you trust, pass --no-sandbox")
		case remedy.RaiseTimeout:
			hint.WriteString("; to wait longer, raise --timeout")
		case remedy.TrustCA:
			hint.WriteString("; if you trust the signer, pass --ca-cert FILE")
		case remedy.SetBasicAuth:
			hint.WriteString("; pass --basic-auth")
		case remedy.SetChromePath:
			hint.WriteString("; name the browser with --chrome-path or GLASS_CHROME_PATH")
		case remedy.SetOption:
			hint.WriteString("; see " + flag)
		case remedy.UnsetOption:
			hint.WriteString("; leave out " + flag)
		}
	}
	return hint.String()
}
