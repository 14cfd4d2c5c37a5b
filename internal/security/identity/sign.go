package identity

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/dunglas/httpsfv"

	"example.com/glass/hostguard"
)

const (
	label     = "sig1"
	nonceSize = 64
	// lifetime is short because the signature covers the host and not the path:
	// whoever sees it can replay it there until it expires.
	lifetime = time.Minute
)

// Sign returns the signature headers for a request to u.
func (k *Key) Sign(u *url.URL) (http.Header, error) {
	header := http.Header{}
	covered := []httpsfv.Item{httpsfv.NewItem("@authority")}
	if k.agent != "" && k.LegacySignatureAgent {
		header.Set("Signature-Agent", strconv.Quote(k.agent))
		covered = append(covered, httpsfv.NewItem("signature-agent"))
	} else if k.agent != "" {
		// The header is a dictionary, and the signature covers the member that has its label.
		header.Set("Signature-Agent", label+"="+strconv.Quote(k.agent))
		member := httpsfv.NewItem("signature-agent")
		member.Params.Add("key", label)
		covered = append(covered, member)
	}
	return header, k.sign(u, header, covered, "web-bot-auth", lifetime)
}

// SignDirectory returns the response headers with which the agent's origin proves
// that it holds the key in its directory.
func (k *Key) SignDirectory(validFor time.Duration) (http.Header, error) {
	u, err := url.Parse(k.agent)
	if err != nil || k.agent == "" {
		return nil, fmt.Errorf("the key names no origin for its directory; add %q to its file", `"signature_agent": "https://HOST"`)
	}
	authority := httpsfv.NewItem("@authority")
	authority.Params.Add("req", true)
	digest := sha256.Sum256(k.Directory())
	header := http.Header{"Content-Type": {DirectoryType}, "Content-Digest": {"sha-256=:" + base64.StdEncoding.EncodeToString(digest[:]) + ":"}}
	return header, k.sign(u, header, []httpsfv.Item{authority, httpsfv.NewItem("content-digest")}, "http-message-signatures-directory", validFor)
}

func (k *Key) sign(u *url.URL, header http.Header, covered []httpsfv.Item, tag string, validFor time.Duration) error {
	nonce := make([]byte, nonceSize)
	_, _ = rand.Read(nonce) // never fails
	now := time.Now()
	input := httpsfv.InnerList{Items: covered, Params: httpsfv.NewParams()}
	input.Params.Add("created", now.Unix())
	input.Params.Add("keyid", k.ID())
	input.Params.Add("alg", "ed25519")
	input.Params.Add("expires", now.Add(validFor).Unix())
	input.Params.Add("nonce", base64.StdEncoding.EncodeToString(nonce))
	input.Params.Add("tag", tag)

	base, err := buildSignatureBase(u, header, input)
	if err != nil {
		return err
	}
	for name, member := range map[string]httpsfv.Member{
		"Signature-Input": input,
		"Signature":       httpsfv.NewItem(ed25519.Sign(k.private, []byte(base))),
	} {
		text, err := httpsfv.Marshal(httpsfv.List{member})
		if err != nil {
			return err
		}
		header.Set(name, label+"="+text)
	}
	return nil
}

// buildSignatureBase builds the text that is signed, as in section 2.5 of RFC 9421.
func buildSignatureBase(u *url.URL, header http.Header, input httpsfv.InnerList) (string, error) {
	var base strings.Builder
	for _, component := range input.Items {
		name, err := httpsfv.Marshal(component)
		if err != nil {
			return "", err
		}
		value, err := getComponentValue(u, header, component)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&base, "%s: %s\n", name, value)
	}
	params, err := httpsfv.Marshal(httpsfv.List{input})
	return base.String() + `"@signature-params": ` + params, err
}

func getComponentValue(u *url.URL, header http.Header, component httpsfv.Item) (string, error) {
	name, _ := component.Value.(string)
	if name == "@authority" {
		_, authority, found := strings.Cut(hostguard.Origin(u), "://")
		if !found {
			return "", fmt.Errorf("only http and https requests can be signed, not %.200q", u.Redacted())
		}
		return authority, nil
	}
	key, keyed := component.Params.Get("key")
	if !keyed {
		return strings.Join(header.Values(name), ", "), nil
	}
	dictionary, err := httpsfv.UnmarshalDictionary(header.Values(name))
	if err != nil {
		return "", err
	}
	member, found := dictionary.Get(fmt.Sprint(key))
	if !found {
		return "", fmt.Errorf("the header %s has no member %v", name, key)
	}
	return httpsfv.Marshal(httpsfv.List{member})
}
