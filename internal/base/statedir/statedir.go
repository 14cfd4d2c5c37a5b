// Package statedir locates the directory that holds all of glass's state.
package statedir

import (
	"fmt"
	"os"
	"path/filepath"
)

// Dir returns GLASS_HOME, or else "glass" in the user's configuration directory.
// It creates nothing.
func Dir() (string, error) {
	if dir := os.Getenv("GLASS_HOME"); dir != "" {
		return filepath.Abs(dir)
	}
	config, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("cannot determine the state directory (%w); set GLASS_HOME", err)
	}
	return filepath.Join(config, "glass"), nil
}

// MakeSubdir returns a directory under Dir, which it creates with mode 0700.
func MakeSubdir(names ...string) (string, error) {
	dir, err := Dir()
	if err != nil {
		return "", err
	}
	dir = filepath.Join(dir, filepath.Join(names...))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("%w; set GLASS_HOME to a directory that you can write to", err)
	}
	return dir, nil
}

// ValidateName rejects a name that is not a portable file name.
// kind labels it in the error, such as "profile".
func ValidateName(kind, name string) error {
	isValid := name != "" && len(name) <= 40 && name[0] != '.' && name[0] != '-'
	for _, c := range name {
		isValid = isValid && (c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '-' || c == '_' || c == '.')
	}
	if !isValid {
		return fmt.Errorf("%q cannot name a %s: use up to 40 letters, digits, dots, dashes or underscores, starting with a letter or digit", name, kind)
	}
	return nil
}
