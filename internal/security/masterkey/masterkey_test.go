package masterkey

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"
)

// deriveInNewHome returns a key, and the content of the key file.
func deriveInNewHome(t *testing.T) ([]byte, string) {
	t.Setenv("GLASS_HOME", t.TempDir())
	t.Setenv("GLASS_KEYCHAIN", "")
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unused: the keychain is a mock")
	key, err := Derive("a")
	repeated, _ := Derive("a")
	other, _ := Derive("b")
	if err != nil || len(key) != 32 || !bytes.Equal(key, repeated) || bytes.Equal(key, other) {
		t.Fatalf("got %x, then %x, and %x for another purpose: %v", key, repeated, other, err)
	}
	file, _ := os.ReadFile(filepath.Join(os.Getenv("GLASS_HOME"), "key.json"))
	return key, string(file)
}

func TestSecretStaysInTheKeychain(t *testing.T) {
	keyring.MockInit()
	if _, file := deriveInNewHome(t); strings.Contains(file, "secret") {
		t.Errorf("the file contains %s", file)
	}
	keyring.MockInitWithError(errors.New("locked"))
	if _, err := Derive("a"); err == nil || !strings.Contains(err.Error(), "unlock the keychain") {
		t.Errorf("a locked keychain must not lead to a new key: %v", err)
	}
}

func TestKeyFileIsUsedWithoutKeychain(t *testing.T) {
	keyring.MockInitWithError(errors.New("no service"))
	first, file := deriveInNewHome(t)
	if second, _ := deriveInNewHome(t); bytes.Equal(first, second) || !strings.Contains(file, "secret") {
		t.Errorf("two homes gave %x and %x; the file contains %s", first, second, file)
	}
}
