package relay

import (
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/chromedp"
)

// removeCookies returns a network event without its cookies, at any depth.
func removeCookies(value jsontext.Value) jsontext.Value {
	isCookieHeader := func(name string) bool {
		return strings.EqualFold(name, "cookie") || strings.EqualFold(name, "set-cookie")
	}
	var members map[string]jsontext.Value
	if value.Kind() != '{' || jsonv2.Unmarshal(value, &members, chromedp.DefaultUnmarshalOptions) != nil {
		return value
	}
	for name, member := range members {
		switch {
		case isCookieHeader(name), name == "headersText", name == "requestHeadersText":
			delete(members, name)
		case strings.HasSuffix(name, "Cookies"):
			members[name] = jsontext.Value("[]")
		case name == "responseHeaders":
			var entries []fetch.HeaderEntry
			_ = jsonv2.Unmarshal(member, &entries, chromedp.DefaultUnmarshalOptions) // A malformed list becomes empty.
			members[name] = encode(slices.DeleteFunc(entries, func(entry fetch.HeaderEntry) bool { return isCookieHeader(entry.Name) }))
		default:
			members[name] = removeCookies(member)
		}
	}
	return encode(members)
}

// encode marshals a value that was decoded from JSON, or built from strings, and so cannot fail.
func encode[T any](value T) jsontext.Value {
	encoded, _ := jsonv2.Marshal(value, chromedp.DefaultMarshalOptions)
	return encoded
}
