package action

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"example.com/glass/browser"
	"example.com/glass/capability"
	"example.com/glass/internal/base/sanitize"
)

func init() {
	registerListAction(Spec{Name: "console", Summary: "List the page's console messages and uncaught errors"}, "messages",
		func(tab *browser.Tab, _ context.Context) ([]browser.ConsoleMessage, error) { return tab.Console(), nil },
		func(m browser.ConsoleMessage) string { return "[" + m.Level + "] " + m.Text })
	registerListAction(Spec{Name: "network", Summary: "List the tab's requests, without bodies or headers"}, "requests",
		func(tab *browser.Tab, _ context.Context) ([]browser.Request, error) { return tab.Requests(), nil },
		formatRequest)
	registerListAction(Spec{Name: "cookies", RequiredCapability: capability.ReadStorage, Summary: "List the page's cookies, with values masked"}, "cookies",
		(*browser.Tab).Cookies, formatCookie)
	registerListAction(Spec{Name: "storage", RequiredCapability: capability.ReadStorage, Summary: "List local and session storage, with values masked"}, "items",
		(*browser.Tab).Storage,
		func(item browser.StorageItem) string {
			return fmt.Sprintf("%s %q = %s", item.Area, item.Key, formatMaskedValue(item.Length))
		})
}

type listInput struct {
	Search string `json:"search,omitempty" value:"TEXT" help:"only lines with this text"`
}

// registerListAction adds a read action that returns one line for each item.
func registerListAction[Item any](spec Spec, itemsKey string, read func(*browser.Tab, context.Context) ([]Item, error), line func(Item) string) {
	spec.Group, spec.Zone, spec.RequiresPage, spec.Example = Read, capability.Green, true, spec.Name+" --url example.com"
	registerAction(spec, func(ctx context.Context, e *callContext, in listInput) (output, error) {
		all, err := read(e.tab, ctx)
		items, lines := []Item{}, []string{}
		for _, item := range all {
			// The search runs on redacted text, so that it cannot probe a masked value.
			if text := e.Redact(sanitize.Line(line(item))); strings.Contains(strings.ToLower(text), strings.ToLower(in.Search)) {
				items, lines = append(items, item), append(lines, text)
			}
		}
		return output{text: cmp.Or(strings.Join(lines, "\n"), "no "+itemsKey), data: map[string][]Item{itemsKey: items}}, err
	})
}

func formatRequest(r browser.Request) string {
	status := "pending"
	if r.Status != 0 {
		status = strconv.Itoa(r.Status)
	} else if r.Done {
		status = "failed"
	}
	return fmt.Sprintf("%s %s %s %s %s", r.Method, status, strings.ToLower(r.Type), r.URL, r.Error)
}

func formatCookie(c browser.Cookie) string {
	line := fmt.Sprintf("%q = %s for %s%s", c.Name, formatMaskedValue(c.Length), c.Domain, c.Path)
	if !c.Expires.IsZero() {
		line += " until " + c.Expires.Format(time.RFC3339)
	}
	if c.Secure {
		line += " Secure"
	}
	if c.HTTPOnly {
		line += " HttpOnly"
	}
	if c.SameSite != "" {
		line += " SameSite=" + c.SameSite
	}
	return line
}

func formatMaskedValue(length int) string { return fmt.Sprintf("[masked, %d characters]", length) }
