package input

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	cdpinput "github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"example.com/glass/internal/base/suggest"
)

// The protocol's bits for modifier keys.
const (
	altKey int64 = 1 << iota
	controlKey
	metaKey
	shiftKey
)

var modifierNames = []string{"Alt", "Control", "Meta", "Shift"} // in the order of their bits

// A keystroke is one key, with the modifiers that are held for it.
type keystroke struct {
	kb.Key
	modifiers int64
}

var getNamedKeys = sync.OnceValue(func() map[string]kb.Key {
	keys := map[string]kb.Key{"space": *kb.Keys[' '], "plus": *kb.Keys['+']}
	for _, r := range slices.Sorted(maps.Keys(kb.Keys)) {
		key := kb.Keys[r]
		if name := strings.ToLower(key.Key); len(name) > 1 && keys[name].Key == "" {
			keys[name] = *key
		}
	}
	for alias, name := range map[string]string{
		"ctrl": "control", "cmd": "meta", "command": "meta", "option": "alt", "esc": "escape", "return": "enter", "del": "delete",
		"up": "arrowup", "down": "arrowdown", "left": "arrowleft", "right": "arrowright",
	} {
		keys[alias] = keys[name]
	}
	return keys
})

// imeKeyCode is the key code of a key that an input method has handled.
const imeKeyCode = 229

// getNamedKey returns the key of a lowercase name, such as "delete".
func getNamedKey(name string) keystroke { return keystroke{Key: getNamedKeys()[name]} }

func getSelectAllKey() keystroke {
	key := keystroke{*kb.Keys['a'], controlKey}
	if key.Text = ""; runtime.GOOS == "darwin" {
		key.modifiers = metaKey
	}
	return key
}

func newKeystrokes(text string) (keys []keystroke) {
	for _, r := range text {
		keys = append(keys, newKeystroke(r))
	}
	return keys
}

// newKeystroke returns the key that types a character. Beyond ASCII, kb.Keys uses characters as names for other keys.
func newKeystroke(r rune) keystroke {
	if r == '\n' {
		r = '\r'
	}
	key := kb.Keys[r]
	switch {
	case key == nil || r > unicode.MaxASCII:
		return keystroke{Key: kb.Key{Key: string(r), Text: string(r)}}
	case key.Shift:
		return keystroke{*key, shiftKey}
	}
	return keystroke{Key: *key}
}

func parseModifiers(names string) (modifiers int64, err error) {
	for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == '+' || r == ',' || r == ' ' }) {
		bit := slices.Index(modifierNames, getNamedKeys()[strings.ToLower(name)].Key)
		if bit < 0 {
			return 0, suggest.Unknown("modifier", name, modifierNames)
		}
		modifiers |= 1 << bit
	}
	return modifiers, nil
}

// ValidateKey reports why Press would reject key.
func ValidateKey(key string) error {
	_, err := parseKeystroke(key)
	return err
}

func parseKeystroke(source string) (k keystroke, err error) {
	if source == "" {
		return k, errors.New("the key is empty; give one such as Enter or Control+a")
	}
	separatorIndex := strings.LastIndexByte(source[:len(source)-1], '+')
	modifiers, err := parseModifiers(source[:separatorIndex+1])
	if err != nil {
		return k, err
	}
	name := source[separatorIndex+1:]
	if r, size := utf8.DecodeRuneInString(name); size == len(name) && r != utf8.RuneError && (r == '\n' || r == '\t' || !unicode.IsControl(r)) {
		k = newKeystroke(applyShift(r, modifiers))
	} else if k.Key = getNamedKeys()[strings.ToLower(strings.TrimSpace(name))]; k.Key.Key == "" {
		return k, fmt.Errorf("%w; `type` enters text", suggest.Unknown("key", name, slices.Sorted(maps.Keys(getNamedKeys()))))
	}
	if k.modifiers |= modifiers; k.modifiers&^shiftKey != 0 {
		k.Text = ""
	}
	return k, nil
}

// applyShift returns the character of a key under some modifiers. Control+A means Control+a.
func applyShift(r rune, modifiers int64) rune {
	switch {
	case r > unicode.MaxASCII || modifiers == 0:
	case modifiers&shiftKey == 0:
		return unicode.ToLower(r)
	default:
		for other := '!'; other <= '~'; other++ {
			if key := kb.Keys[other]; key != nil && key.Shift && key.Unmodified == string(r) {
				return other
			}
		}
	}
	return r
}

func (k keystroke) isShortcut() bool { return k.modifiers&(controlKey|metaKey) != 0 }

func (k keystroke) isPaste() bool {
	return k.isShortcut() && k.Code == "KeyV" || k.modifiers&shiftKey != 0 && k.Code == "Insert" || k.Key.Key == "Paste"
}

func (k keystroke) isCopy() bool {
	return k.isShortcut() && slices.Contains([]string{"KeyC", "KeyX", "Insert"}, k.Code) ||
		k.modifiers&shiftKey != 0 && k.Code == "Delete" || k.Key.Key == "Copy" || k.Key.Key == "Cut"
}

// macCommands are the editing shortcuts that macOS leaves to the menu bar, which sees no synthetic key.
var macCommands = map[string]string{"KeyA": "selectAll", "KeyC": "copy", "KeyX": "cut", "KeyV": "paste", "KeyZ": "undo"}

func (k keystroke) buildEvents() []cdpinput.DispatchKeyEventParams {
	newEvent := func(kind cdpinput.DispatchKeyEventType, key kb.Key, modifiers int64) cdpinput.DispatchKeyEventParams {
		return cdpinput.DispatchKeyEventParams{Type: kind, Key: key.Key, Code: key.Code, WindowsVirtualKeyCode: key.Windows, Modifiers: modifiers}
	}
	var keyDowns, keyUps []cdpinput.DispatchKeyEventParams
	var modifiers int64
	for bit, name := range modifierNames {
		if k.modifiers&(1<<bit) != 0 {
			key := getNamedKeys()[strings.ToLower(name)]
			keyUps = append(keyUps, newEvent(cdpinput.DispatchKeyEventTypeKeyUp, key, modifiers))
			modifiers |= 1 << bit
			keyDowns = append(keyDowns, newEvent(cdpinput.DispatchKeyEventTypeRawKeyDown, key, modifiers))
		}
	}
	down := newEvent(cdpinput.DispatchKeyEventTypeRawKeyDown, k.Key, modifiers)
	if k.Text != "" {
		down.Type, down.Text, down.UnmodifiedText = cdpinput.DispatchKeyEventTypeKeyDown, k.Text, k.Text
	}
	if command := macCommands[k.Code]; runtime.GOOS == "darwin" && k.isShortcut() && command != "" {
		down.Commands = []string{command}
	}
	slices.Reverse(keyUps)
	return append(append(keyDowns, down, newEvent(cdpinput.DispatchKeyEventTypeKeyUp, k.Key, modifiers)), keyUps...)
}
