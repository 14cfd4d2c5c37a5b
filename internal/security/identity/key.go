// Package identity authenticates glass to sites, by signing requests with the
// user's Ed25519 key as Web Bot Auth specifies on top of RFC 9421.
package identity

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"example.com/glass/hostguard"
	"example.com/glass/internal/base/textfile"
)

const (
	fileVersion = 1
	maxFileSize = 64 << 10

	// DirectoryPath is where sites look for the key directory, on the agent's origin.
	DirectoryPath = "/.well-known/http-message-signatures-directory"
	// DirectoryType is the Content-Type that it must be served with.
	DirectoryType = "application/http-message-signatures-directory+json"
)

// A Key signs requests.
type Key struct {
	// LegacySignatureAgent sends Signature-Agent as a string, for verifiers that predate its dictionary form.
	LegacySignatureAgent bool

	private ed25519.PrivateKey
	agent   string
}

// jwk is an Ed25519 key as RFC 8037 writes it. The first three fields are in
// the order that its RFC 7638 thumbprint needs.
type jwk struct {
	Curve   string `json:"crv"`
	Type    string `json:"kty"`
	Public  string `json:"x"`
	ID      string `json:"kid,omitempty"`
	Private string `json:"d,omitempty"`
}

// keyFile is a valid JWK too, so other tools can read it.
type keyFile struct {
	Version int    `json:"version"`
	Agent   string `json:"signature_agent,omitempty"`
	Legacy  bool   `json:"legacy_signature_agent,omitempty"`
	jwk
}

// Generate makes a key. Agent is the https origin that will publish its
// directory, or "" if sites get the public key some other way.
func Generate(agent string) (*Key, error) {
	_, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	return newKey(private, agent)
}

func newKey(private ed25519.PrivateKey, agent string) (*Key, error) {
	if agent == "" {
		return &Key{private: private}, nil
	}
	u, err := hostguard.ParseURL(agent)
	if err != nil || u.Scheme != "https" || u.User != nil || u.RawQuery != "" || u.Path != "/" && u.Path != DirectoryPath {
		return nil, fmt.Errorf("the signature agent %.200q must be an https origin, like https://bot.example.com, which serves the key directory", agent)
	}
	return &Key{private: private, agent: hostguard.Origin(u)}, nil
}

// Load reads a key that Save wrote, a private JWK, or a PEM key from OpenSSL.
func Load(path string) (*Key, error) {
	text, err := textfile.ReadFile(path, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no key at %s; make one with: glass identity new %s", path, path)
	}
	if err != nil {
		return nil, err
	}
	key, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

// The message leaves out the decoder's own, which could quote the secret.
var errNotAKey = errors.New("this is not an Ed25519 private key, as a JWK or in PEM; make one with: glass identity new FILE")

func parse(text string) (*Key, error) {
	if block, _ := pem.Decode([]byte(strings.TrimSpace(text))); block != nil {
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if private, ok := parsed.(ed25519.PrivateKey); ok {
			return newKey(private, "")
		}
		return nil, errNotAKey
	}
	var file keyFile
	err := json.Unmarshal([]byte(text), &file)
	if file.Version > fileVersion {
		return nil, fmt.Errorf("the key has version %d, and this glass reads version %d; upgrade glass", file.Version, fileVersion)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && strings.Contains(text, "{") {
		return nil, fmt.Errorf("line %d is not valid JSON; correct it", 1+strings.Count(text[:syntax.Offset], "\n"))
	}
	if field, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && field.Field != "" {
		return nil, fmt.Errorf("%q must be a plain JSON %s", field.Field, field.Type)
	}
	seed, _ := base64.RawURLEncoding.DecodeString(file.Private)
	if err != nil || file.Type != "OKP" || file.Curve != "Ed25519" || len(seed) != ed25519.SeedSize {
		return nil, errNotAKey
	}
	key, err := newKey(ed25519.NewKeyFromSeed(seed), file.Agent)
	if err != nil {
		return nil, err
	}
	if key.LegacySignatureAgent = file.Legacy; key.publicJWK().Public != file.Public {
		return nil, errors.New("the key is corrupt: its public key does not match its private key")
	}
	return key, nil
}

// Save writes the key to a new file that only its user can read. It never replaces a file.
func (k *Key) Save(path string) error {
	file := keyFile{Version: fileVersion, Agent: k.agent, Legacy: k.LegacySignatureAgent, jwk: k.publicJWK()}
	file.ID, file.Private = k.ID(), base64.RawURLEncoding.EncodeToString(k.private.Seed())
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists, and a key is never overwritten; choose another name", path)
	}
	if err != nil {
		return err
	}
	_, err = out.Write(marshalIndented(file))
	if err = errors.Join(err, out.Sync(), out.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}

// Agent is the origin that publishes the key's directory, or "".
func (k *Key) Agent() string { return k.agent }

// ID is the key's JWK thumbprint, by which signatures name it.
func (k *Key) ID() string { return computeThumbprint(k.publicJWK()) }

// Directory is the JSON to publish at DirectoryPath. It holds nothing secret.
func (k *Key) Directory() []byte {
	public := k.publicJWK()
	public.ID = k.ID()
	return marshalIndented(struct {
		Keys []jwk `json:"keys"`
	}{[]jwk{public}})
}

func (k *Key) publicJWK() jwk {
	return jwk{Curve: "Ed25519", Type: "OKP", Public: base64.RawURLEncoding.EncodeToString(k.private[ed25519.SeedSize:])}
}

func computeThumbprint(key jwk) string {
	required, _ := json.Marshal(jwk{Curve: key.Curve, Type: key.Type, Public: key.Public})
	sum := sha256.Sum256(required)
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

func marshalIndented[T any](value T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // strings and numbers always encode
	return out.Bytes()
}
