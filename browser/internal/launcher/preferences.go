package launcher

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/glass/internal/base/fileio"
)

// writePreferences sets what full Chrome has no flag for, and keeps the rest
// of a named profile's preferences.
func writePreferences(userDataDir string, config Config) error {
	authorities := [][]byte{}
	for _, certificate := range config.Authorities {
		authorities = append(authorities, certificate.Raw)
	}
	encoded, err := json.Marshal(authorities)
	if err != nil {
		return err
	}
	settings := map[string]string{
		"certificates.ca_certificates":       string(encoded),
		"net.network_prediction_options":     "2", // Preloading would bypass request interception.
		"plugins.always_open_pdf_externally": "true",
		"credentials_enable_service":         "false",
		"autofill.profile_enabled":           "false",
		"autofill.credit_card_enabled":       "false",
		"alternate_error_pages.enabled":      "false",
		"safebrowsing.enabled":               "false", // It could only fail, behind the guard.
		"search.suggest_enabled":             "false",
		"browser.enable_spellchecking":       "false",
	}
	if config.Profile != "" {
		settings["session.restore_on_startup"] = "1" // Keeps cookies that have no expiry.
	}
	path := filepath.Join(userDataDir, "Default", "Preferences")
	preferences, _ := os.ReadFile(path)
	for key, value := range settings {
		if preferences, err = setJSONValue(preferences, key, json.RawMessage(value)); err != nil {
			return fmt.Errorf("%s is corrupt (%w); delete that file", path, err)
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return fileio.ReplaceWithoutSync(path, preferences, 0o600)
}

// setJSONValue returns a JSON object with the value at a dotted key replaced.
func setJSONValue(object json.RawMessage, key string, value json.RawMessage) (_ json.RawMessage, err error) {
	members := map[string]json.RawMessage{}
	if len(object) > 0 {
		if err := json.Unmarshal(object, &members); err != nil {
			return nil, err
		}
	}
	name, rest, nested := strings.Cut(key, ".")
	if nested {
		if value, err = setJSONValue(members[name], rest, value); err != nil {
			return nil, err
		}
	}
	members[name] = value
	return json.Marshal(members)
}
