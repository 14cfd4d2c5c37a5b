package policy

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"example.com/glass/internal/base/suggest"
)

// findUnknownKeys finds the keys that decoding ignored. The decoder's own strict mode
// takes minutes on a long file with a mistake in every rule.
func (f *file) findUnknownKeys() []error {
	var tree map[string]any
	if err := toml.Unmarshal([]byte(f.text), &tree); err != nil {
		return []error{describeTOMLError(f.path, f.text, err)}
	}
	return f.checkKeys("", tree, reflect.TypeFor[document]())
}

// checkKeys compares a decoded value with the type that it was decoded into.
func (f *file) checkKeys(prefix string, value any, destination reflect.Type) (errs []error) {
	if list, ok := value.([]any); ok && destination.Kind() == reflect.Slice {
		for i, item := range list {
			errs = append(errs, f.checkKeys(prefix+strconv.Itoa(i)+".", item, destination.Elem())...)
		}
	}
	table, ok := value.(map[string]any)
	switch {
	case !ok:
		return errs
	case destination.Kind() == reflect.Slice: // [rule] for [[rule]], which the decoder accepts
		return f.checkKeys(prefix, table, destination.Elem())
	}
	spellings := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		member, err := memberType(destination, key)
		lower := strings.ToLower(key)
		switch text, isText := table[key].(string); {
		case err != nil:
		case spellings[lower] != "": // the decoder would keep one, and drop the other
			err = fmt.Errorf("%q is also written %q; spell it one way", key, spellings[lower])
		case isText && strings.TrimSpace(text) == "" && lower != "reason": // as a template leaves an unset variable
			err = fmt.Errorf("%q is empty; give it a value, or leave it out", key)
		}
		if spellings[lower] = key; err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", f.locateKey(prefix+key), err))
		} else {
			errs = append(errs, f.checkKeys(prefix+key+".", table[key], member)...)
		}
	}
	return errs
}

func memberType(table reflect.Type, key string) (reflect.Type, error) {
	if table.Kind() == reflect.Map {
		return table.Elem(), nil
	}
	if member, ok := keyTypes()[table][strings.ToLower(key)]; ok {
		return member, nil
	}
	if _, isSectionKey := keyTypes()[reflect.TypeFor[sectionConfig]()][key]; isSectionKey && key != "rule" {
		return nil, fmt.Errorf("%q belongs above the first [[rule]] or [limits] of its section", key)
	}
	return nil, suggest.Unknown("key", key, slices.Sorted(maps.Keys(keyTypes()[table])))
}

// keyTypes returns the keys of each kind of table, and their types.
var keyTypes = sync.OnceValue(func() map[reflect.Type]map[string]reflect.Type {
	tables := map[reflect.Type]map[string]reflect.Type{
		reflect.TypeFor[document](): {}, reflect.TypeFor[sectionConfig](): {}, reflect.TypeFor[Rule](): {}, reflect.TypeFor[limitsConfig](): {},
	}
	for table, keys := range tables {
		for _, field := range reflect.VisibleFields(table) {
			if key, _, _ := strings.Cut(field.Tag.Get("toml"), ","); key != "" {
				keys[key] = field.Type
			}
		}
	}
	return tables
})
