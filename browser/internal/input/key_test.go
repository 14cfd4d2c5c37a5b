package input

import "testing"

func TestParseKeystroke(t *testing.T) {
	for source, expected := range map[string]struct {
		key, text string
		modifiers int64
	}{
		"Enter": {"Enter", "\r", 0}, "esc": {"Escape", "", 0}, "Space": {" ", " ", 0}, "A": {"A", "A", shiftKey}, "Ą": {"Ą", "Ą", 0},
		"+": {"+", "+", shiftKey}, "Control+A": {"a", "", controlKey}, "ctrl + shift + Tab": {"Tab", "", controlKey | shiftKey},
		"Shift+a": {"A", "A", shiftKey}, "Alt++": {"+", "", altKey | shiftKey}, "F5": {"F5", "", 0},
	} {
		actual, err := parseKeystroke(source)
		if err != nil || actual.Key.Key != expected.key || actual.Text != expected.text || actual.modifiers != expected.modifiers {
			t.Errorf("%q gives %+v, %v; expected %+v", source, actual, err, expected)
		}
	}
	for _, source := range []string{"", "hello", "Control+", "a+b", "\xff", "\x16"} {
		if ValidateKey(source) == nil {
			t.Errorf("%q is taken for a key", source)
		}
	}
}

func FuzzParseKeystroke(f *testing.F) {
	for _, seed := range []string{"Control+Shift+v", "++", "ą", "Meta+", " "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		k, err := parseKeystroke(source)
		if err != nil {
			return
		}
		if events := k.buildEvents(); len(events)%2 != 0 || events[len(events)-1].Modifiers != 0 {
			t.Errorf("%q leaves a key down: %+v", source, events)
		}
	})
}
