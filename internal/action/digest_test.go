package action

import "testing"

// A stored grant expires when its action's digest changes. The digest includes Go type
// names, so a rename changes it too. Update an entry only when the action's inputs change.
func TestSchemaDigestsMatchStoredGrants(t *testing.T) {
	for name, expected := range map[string]string{
		"back": "e3b0c44298fc1c14", "cdp": "924dc2c05835ba4a", "check": "4b5d786059fea4b4", "click": "fb78e911074274a3",
		"close": "e3b0c44298fc1c14", "console": "a82e07bdfb1f471d", "cookies": "a82e07bdfb1f471d", "dialog": "35be889047311fd0",
		"dismiss-consent": "e3b0c44298fc1c14", "download": "c0b93e461e74996a", "drag": "c1df380e70623516", "evaluate": "b11b460d8ecf32e0",
		"expect": "c8a6539524ac8699", "extract": "e08554b8f138e090", "fill": "74fe82e0389712bc", "forward": "e3b0c44298fc1c14",
		"hover": "93b6872ec60b2f7e", "html": "6746047acf556769", "navigate": "6adc25b12f1a42db", "network": "a82e07bdfb1f471d",
		"observe": "e7e498cce787369d", "pdf": "3526544e6343e52d", "press": "4408705992db363f", "reload": "e3b0c44298fc1c14",
		"screenshot": "01b3fa3d9bd5c9f2", "scroll": "338c5f90dd56bf47", "select": "8d4940ea5cd028a3", "storage": "a82e07bdfb1f471d",
		"tabs": "1a2b45991618ca09", "text": "1a44094ca497b57c", "type": "2ee1156e0491a3cd", "uncheck": "4b5d786059fea4b4",
		"upload": "fd1e8d06116a947d", "value": "4b5d786059fea4b4", "wait": "5db3fcad0fae5089",
	} {
		a, err := Lookup(name)
		if err != nil {
			t.Fatal(err)
		}
		if actual := a.computeSchemaDigest(); actual != expected {
			t.Errorf("%s has the schema digest %s, expected %s", name, actual, expected)
		}
	}
}
