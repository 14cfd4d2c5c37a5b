package secret

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"
)

// Headers are the operator's request headers. One that contains a secret is sent
// to that secret's origins; any other is sent to the origins that the caller opens.
type Headers struct {
	headers []header

	mu     sync.Mutex
	opened map[string]bool
}

type header struct {
	name, value string
	origins     []string // nil if it holds no secret
}

var referencePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{(\w+)\}|\$(\w+)`) })

// ParseHeaders parses lines such as "Authorization: Bearer ${TOKEN}", and a login
// such as "ada:${PASSWORD}". It returns nil if there are none.
func (v *Vault) ParseHeaders(lines []string, basicAuth string) (*Headers, error) {
	h := &Headers{opened: map[string]bool{}}
	for _, line := range lines {
		name, value, ok := strings.Cut(line, ":")
		if name = strings.TrimSpace(name); !ok || !httpguts.ValidHeaderFieldName(name) {
			return nil, errors.New(`--header takes "Name: value"`)
		}
		expanded, err := v.expandSecrets(strings.TrimSpace(value))
		if err != nil {
			return nil, fmt.Errorf("--header %s: %w", name, err)
		}
		expanded.name, expanded.value = name, strings.TrimSpace(expanded.value)
		if !httpguts.ValidHeaderFieldValue(expanded.value) {
			return nil, fmt.Errorf("--header %s: its value holds a line break or a control character", name)
		}
		h.headers = append(h.headers, expanded)
	}
	if basicAuth != "" {
		login, err := v.parseBasicAuth(basicAuth)
		if err != nil {
			return nil, fmt.Errorf("--basic-auth: %w", err)
		}
		h.headers = append(h.headers, login)
	}
	if len(h.headers) == 0 {
		return nil, nil
	}
	return h, nil
}

func (v *Vault) parseBasicAuth(text string) (header, error) {
	// A secret's name without ${} is accepted as the password or as the whole login.
	if at := strings.IndexByte(text, ':') + 1; v.Check(text[at:]) == nil {
		text = text[:at] + "${" + text[at:] + "}"
	}
	login, err := v.expandSecrets(text)
	if err != nil {
		return header{}, err
	}
	_, password, ok := strings.Cut(login.value, ":")
	if !ok {
		return header{}, errors.New("it takes USER:PASSWORD, best with a secret: 'ada:${PASSWORD}'")
	}
	encoded := base64.StdEncoding.EncodeToString([]byte(login.value))
	v.redactor.AddSecret(password, "basic-auth")
	v.redactor.AddSecret(encoded, "basic-auth")
	return header{"Authorization", "Basic " + encoded, login.origins}, nil
}

// expandSecrets substitutes the secrets that text references, and intersects their origins.
func (v *Vault) expandSecrets(text string) (h header, err error) {
	h.value = referencePattern().ReplaceAllStringFunc(text, func(match string) string {
		name := strings.Trim(match, "${}")
		s, declared := v.secrets[name]
		switch {
		case !declared && strings.HasPrefix(match, "${"):
			err = cmp.Or(err, v.Check(name))
		case !declared:
			return match
		case h.origins == nil:
			h.origins = slices.Clone(s.origins)
		default:
			h.origins = slices.DeleteFunc(h.origins, func(origin string) bool { return !slices.Contains(s.origins, origin) })
		}
		return s.value
	})
	// The shell may have expanded the variable already.
	for _, s := range v.secrets {
		if h.origins == nil && strings.Contains(text, s.value) {
			h.origins = s.origins
		}
	}
	if err == nil && h.origins != nil && len(h.origins) == 0 {
		err = errors.New("its secrets have no origin in common")
	}
	return h, err
}

// MarkOpened records an origin that the caller has navigated to explicitly.
func (h *Headers) MarkOpened(origin string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.opened[origin] = true
}

// GetForOrigin returns the headers for a request to origin.
func (h *Headers) GetForOrigin(origin string) http.Header {
	h.mu.Lock()
	defer h.mu.Unlock()
	result := http.Header{}
	for _, header := range h.headers {
		if header.origins == nil && h.opened[origin] || slices.Contains(header.origins, origin) {
			result.Add(header.name, header.value)
		}
	}
	return result
}
