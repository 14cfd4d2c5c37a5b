// Package secret holds the declared secrets, each of which may be sent only to its origins.
package secret

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"example.com/glass/capability"
	"example.com/glass/internal/base/origin"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/internal/base/suggest"
	"example.com/glass/internal/security/redact"
)

// A Vault is safe for concurrent use.
type Vault struct {
	secrets  map[string]secret
	redactor *redact.Redactor
}

type secret struct {
	value   string
	origins []string
}

// Open reads the environment variables that declarations name, each as NAME@ORIGIN, and adds their values to redactor.
func Open(declarations []string, redactor *redact.Redactor) (*Vault, error) {
	v := &Vault{secrets: map[string]secret{}, redactor: redactor}
	for _, declaration := range declarations {
		name, address, ok := strings.Cut(declaration, "@")
		if !ok || name == "" || strings.Contains(name, "=") {
			// The declaration may be the value itself, so the error omits it.
			return nil, errors.New("--secret takes NAME@ORIGIN: the name of an environment variable, and the one origin that may get its value, such as PASSWORD@https://example.com")
		}
		canonical, err := origin.Parse(address)
		if err != nil {
			return nil, fmt.Errorf("--secret %s: %w", name, err)
		}
		s := secret{os.Getenv(name), append(v.secrets[name].origins, canonical)}
		if s.value == "" {
			return nil, fmt.Errorf("--secret %s: that environment variable is not set; export it first", name)
		}
		v.secrets[name] = s
		redactor.AddSecret(s.value, name)
		if strings.HasPrefix(s.value, "otpauth:") {
			if key, err := parseTOTPKey(s.value); err == nil {
				redactor.AddSecret(key.base32Key, name)
			}
		}
	}
	return v, nil
}

// Check returns an error unless the secret name is declared.
func (v *Vault) Check(name string) error {
	if _, ok := v.secrets[name]; ok {
		return nil
	}
	return fmt.Errorf("%w; a secret is declared with --secret NAME@ORIGIN", suggest.Unknown("secret", name, slices.Sorted(maps.Keys(v.secrets))))
}

// GetValue returns the value of the secret name, if it may be sent to origin.
func (v *Vault) GetValue(name, origin string) (string, error) {
	if err := cmp.Or(v.Check(name), v.checkOrigin(name, origin)); err != nil {
		return "", err
	}
	return v.secrets[name].value, nil
}

// IsEmpty reports whether no secret is declared.
func (v *Vault) IsEmpty() bool { return len(v.secrets) == 0 }

// CheckRequest returns a refusal if any of parts contains a secret that may not be sent to origin.
func (v *Vault) CheckRequest(origin string, parts ...[]byte) error {
	var forbidden []string
	for name, s := range v.secrets {
		// Two names can declare one value, each for its own origins.
		if !v.allowsValue(s.value, origin) {
			forbidden = append(forbidden, name)
		}
	}
	for i := 0; forbidden != nil && i < len(parts); i++ {
		for _, name := range v.redactor.FindSecrets(string(parts[i])) {
			if slices.Contains(forbidden, name) {
				return v.checkOrigin(name, origin)
			}
		}
	}
	return nil
}

func (v *Vault) allowsValue(value, origin string) bool {
	for _, s := range v.secrets {
		if s.value == value && slices.Contains(s.origins, origin) {
			return true
		}
	}
	return false
}

func (v *Vault) checkOrigin(name, origin string) error {
	origins := v.secrets[name].origins
	if slices.Contains(origins, origin) {
		return nil
	}
	return remedy.Wrap(&capability.Refusal{
		Request: capability.Request{Action: "the secret " + name, Origin: origin}, Verdict: capability.Deny,
		Reason: "it is declared for " + strings.Join(origins, " and ") + " only",
	}, remedy.SecretBlocked)
}
