package identity

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/dunglas/httpsfv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func isValidSignature(key jwk, target string, header http.Header) bool {
	inputs := must(httpsfv.UnmarshalDictionary(header.Values("Signature-Input")))
	input, _ := inputs.Get(inputs.Names()[0])
	signature, _ := must(httpsfv.UnmarshalDictionary(header.Values("Signature"))).Get(inputs.Names()[0])
	base := must(buildSignatureBase(must(url.Parse(target)), header, input.(httpsfv.InnerList)))
	return ed25519.Verify(must(base64.RawURLEncoding.DecodeString(key.Public)), []byte(base), signature.(httpsfv.Item).Value.([]byte))
}

func TestPublishedRequestsVerify(t *testing.T) {
	dir := os.Getenv("GLASS_TESTDATA")
	if dir == "" {
		t.Skip("GLASS_TESTDATA is unset")
	}
	var cases []struct {
		Key       jwk
		URL       string `json:"target_url"`
		Signature string
		Input     string `json:"signature_input"`
		Agent     string `json:"signature_agent"`
	}
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "web-bot-auth.json"))), &cases); err != nil || len(cases) != 2 {
		t.Fatal(len(cases), err)
	}
	for _, c := range cases {
		header := http.Header{"Signature": {c.Signature}, "Signature-Input": {c.Input}, "Signature-Agent": {c.Agent}}
		if !isValidSignature(c.Key, c.URL, header) || isValidSignature(c.Key, "https://other.example/", header) {
			t.Errorf("%s should verify for its own host alone", c.Input)
		}
		if !strings.Contains(c.Input, `keyid="`+computeThumbprint(c.Key)+`"`) {
			t.Errorf("thumbprint %s is not the key id in %s", computeThumbprint(c.Key), c.Input)
		}
	}
}

func TestNPMPackageVerifiesSignatures(t *testing.T) {
	if _, err := exec.LookPath("npm"); err != nil && os.Getenv("CI") == "" {
		t.Skip("npm is not installed")
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	install := exec.Command("npm", "install", "--prefix", dir, "--ignore-scripts", "--prefer-offline", "--no-audit", "web-bot-auth@0.1.3")
	if out, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	type request struct {
		Key     jwk               `json:"key"`
		URL     string            `json:"url"`
		Headers map[string]string `json:"headers"`
	}
	newSignedRequest := func(agent, signedFor, sentTo string) request {
		key := must(Generate(agent))
		key.LegacySignatureAgent = true // The package ignores the "key" parameter of a component.
		var directory struct{ Keys []jwk }
		if err := json.Unmarshal(key.Directory(), &directory); err != nil {
			t.Fatal(err)
		}
		r := request{directory.Keys[0], sentTo, map[string]string{}}
		for name, values := range must(key.Sign(must(url.Parse(signedFor)))) {
			r.Headers[name] = values[0]
		}
		return r
	}
	node := exec.Command("node", filepath.Join(dir, "verify.mjs"))
	node.Stdin = bytes.NewReader(must(json.Marshal([]request{
		newSignedRequest("", "https://Example.com:443/a", "https://example.com/a"),
		newSignedRequest("bot.example", "http://[::1]:8080/", "http://[::1]:8080/"),
		newSignedRequest("bot.example", "https://example.com/", "https://other.example/"),
	})))
	if out, err := node.CombinedOutput(); err != nil || string(out) != "valid\nvalid\ninvalid\n" {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestSignaturesFollowDraft(t *testing.T) {
	key := must(Generate("bot.example"))
	header := must(key.Sign(must(url.Parse("https://example.com/a"))))
	if header.Get("Signature-Agent") != `sig1="https://bot.example"` || !isValidSignature(key.publicJWK(), "https://example.com/a", header) ||
		!strings.HasPrefix(header.Get("Signature-Input"), `sig1=("@authority" "signature-agent";key="sig1");`) {
		t.Errorf("got request headers %v", header)
	}
	header, digest := must(key.SignDirectory(time.Hour)), sha256.Sum256(key.Directory())
	if header.Get("Content-Digest") != "sha-256=:"+base64.StdEncoding.EncodeToString(digest[:])+":" ||
		!strings.HasPrefix(header.Get("Signature-Input"), `sig1=("@authority";req "content-digest");`) {
		t.Errorf("got directory headers %v", header)
	}

	path := filepath.Join(t.TempDir(), "key.json")
	key.LegacySignatureAgent = true
	if err := key.Save(path); err != nil {
		t.Fatal(err)
	}
	if agent := must(must(Load(path)).Sign(must(url.Parse("https://example.com/")))).Get("Signature-Agent"); agent != `"https://bot.example"` {
		t.Errorf("got legacy Signature-Agent %s", agent)
	}
}

func TestKeyFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key.json")
	key := must(Generate("https://Bot.example/"))
	if err := key.Save(path); err != nil {
		t.Fatal(err)
	}
	if mode := must(os.Stat(path)).Mode().Perm(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("mode %o", mode)
	}
	if must(Generate("")).Save(path) == nil {
		t.Error("a key was overwritten")
	}
	if loaded := must(Load(path)); loaded.ID() != key.ID() || loaded.Agent() != "https://bot.example" {
		t.Errorf("loaded %s for %s", loaded.ID(), loaded.Agent())
	}
	if bytes.Contains(key.Directory(), []byte(`"d"`)) {
		t.Error("the directory holds the private key")
	}
	if !isValidSignature(key.publicJWK(), "https://bot.example"+DirectoryPath, must(key.SignDirectory(time.Hour))) {
		t.Error("the directory's signature does not verify")
	}

	asPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key.private))})
	if must(parse(string(asPEM))).ID() != key.ID() {
		t.Error("the PEM form is another key")
	}
	saved := string(must(os.ReadFile(path)))
	for expected, text := range map[string]string{
		"upgrade glass":  strings.Replace(saved, `"version": 1`, `"version": 2`, 1),
		"line 2":         strings.Replace(saved, `1,`, `1,,`, 1),
		"corrupt":        strings.Replace(saved, key.publicJWK().Public, must(Generate("")).publicJWK().Public, 1),
		"not an Ed25519": string(key.Directory()),
		"https origin":   strings.Replace(saved, "https://", "http://", 1),
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"kty":"OKP","crv":"Ed25519","d":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA","x":"O2onvM62pC1io6jQKm8Nc2UyFXcd4kOmOsBIoYtZ2ik"}`)
	f.Add("-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----")
	f.Fuzz(func(t *testing.T, text string) {
		const target = "https://example.com/"
		if key, err := parse(text); err == nil && !isValidSignature(key.publicJWK(), target, must(key.Sign(must(url.Parse(target))))) {
			t.Error("an accepted key makes bad signatures")
		}
	})
}
