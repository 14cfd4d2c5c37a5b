package policy

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"example.com/glass/internal/base/fileio"
	"example.com/glass/internal/base/statedir"
	"example.com/glass/internal/security/masterkey"
)

const signatureVersion = 1

// A signature records that the operator trusted this text at this path.
type signature struct {
	Version int    `json:"version"`
	Path    string `json:"path"`
	SHA256  string `json:"sha256"`
	MAC     string `json:"mac"`
}

func computeSHA256(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

func signaturePath(path string) (string, error) {
	dir, err := statedir.Dir()
	return filepath.Join(dir, "trust", computeSHA256(path)[:32]+".json"), err
}

func newSignature(f *file) (signature, error) {
	key, err := masterkey.Derive("policy signature")
	if err != nil {
		return signature{}, err
	}
	s := signature{Version: signatureVersion, Path: f.path, SHA256: computeSHA256(f.text)}
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(s.Path + "\x00" + s.SHA256))
	s.MAC = hex.EncodeToString(mac.Sum(nil))
	return s, nil
}

// readSignature returns nil for a path that has not been trusted.
func readSignature(path string) (*signature, error) {
	name, err := signaturePath(path)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot determine which policy files are trusted (%w); set GLASS_HOME to a directory that you can read", err)
	}
	var s signature
	_ = json.Unmarshal(data, &s) // a damaged signature verifies no file
	if s.Version > signatureVersion {
		return nil, fmt.Errorf("%s was signed by a newer glass; upgrade glass", path)
	}
	return &s, nil
}

func (s *signature) verifyFile(f *file) (bool, error) {
	expected, err := newSignature(f)
	return err == nil && hmac.Equal([]byte(s.MAC), []byte(expected.MAC)), err
}

func signFile(f *file) error {
	s, err := newSignature(f)
	if err != nil {
		return err
	}
	if _, err := statedir.MakeSubdir("trust"); err != nil {
		return err
	}
	name, err := signaturePath(f.path)
	if err != nil {
		return err
	}
	data, _ := json.Marshal(s, jsontext.AllowInvalidUTF8(true))
	return fileio.Replace(name, data, 0o600)
}

func removeSignature(path string) error {
	name, err := signaturePath(path)
	if err == nil {
		err = os.Remove(name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
