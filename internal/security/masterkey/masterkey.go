// Package masterkey stores the master secret of a GLASS_HOME, from which the keys
// for the store and for signatures derive.
package masterkey

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/zalando/go-keyring"

	"example.com/glass/internal/base/fileio"
	"example.com/glass/internal/base/statedir"
)

const (
	keyFileVersion  = 1
	keychainService = "glass"
	// keychainTimeout gives the user time to unlock the keychain.
	keychainTimeout = time.Minute
)

// ErrKeychain means that the keychain did not return the key.
var ErrKeychain = errors.New("cannot read glass's key from the keychain")

// keyFile holds the secret, or its keychain account. The choice is
// made once, so a machine without a keychain is not probed again.
type keyFile struct {
	Version int    `json:"version"`
	Account string `json:"keychain_account,omitempty"`
	Secret  string `json:"secret,omitempty"`
}

// Derive returns the 32-byte key for a purpose. The first call for a GLASS_HOME generates its secret.
func Derive(purpose string) ([]byte, error) {
	dir, err := statedir.MakeSubdir()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "key.json")
	secret, err := loadSecret(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createKeyFile(path); err == nil {
			secret, err = loadSecret(path)
		}
	}
	if err != nil {
		return nil, err
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(purpose))
	return mac.Sum(nil), nil
}

func loadSecret(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	var file keyFile
	switch err := json.Unmarshal(data, &file); {
	case file.Version > keyFileVersion:
		return "", fmt.Errorf("%s was written by a newer glass; upgrade glass", path)
	case err != nil || file.Account+file.Secret == "":
		return "", fmt.Errorf("%s is damaged; restore it from a backup, or set GLASS_HOME to a new directory", path)
	case file.Secret != "":
		return file.Secret, nil
	}
	secret, err := callWithTimeout(func() (string, error) { return keyring.Get(keychainService, file.Account) })
	if err != nil {
		return "", fmt.Errorf("%w (%s); unlock the keychain, or set GLASS_HOME to another directory", ErrKeychain, err.Error())
	}
	return secret, nil
}

func createKeyFile(path string) error {
	file := keyFile{Version: keyFileVersion, Secret: rand.Text() + rand.Text()}
	if mayHaveKeychain() {
		account, secret := rand.Text(), file.Secret
		if _, err := callWithTimeout(func() (string, error) { return "", keyring.Set(keychainService, account, secret) }); err == nil {
			file.Account, file.Secret = account, ""
		}
	}
	data, _ := json.Marshal(file) // it has only ASCII strings and an integer
	return fileio.WriteIfAbsent(path, data, 0o600)
}

// mayHaveKeychain prevents the D-Bus client from launching a bus on a server.
func mayHaveKeychain() bool {
	return os.Getenv("GLASS_KEYCHAIN") != "off" && (runtime.GOOS != "linux" || os.Getenv("DBUS_SESSION_BUS_ADDRESS") != "")
}

func callWithTimeout(call func() (string, error)) (string, error) {
	type result struct {
		secret string
		err    error
	}
	done := make(chan result, 1)
	go func() {
		secret, err := call()
		done <- result{secret, err}
	}()
	select {
	case r := <-done:
		return r.secret, r.err
	case <-time.After(keychainTimeout):
		return "", fmt.Errorf("no response within %s", keychainTimeout)
	}
}
