package input

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	cdpinput "github.com/chromedp/cdproto/input"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/page"
	"example.com/glass/browser/internal/snapshot"
)

// An EventType is the kind of an [Event].
type EventType string

// The types of event.
const (
	MouseMove EventType = "mousemove"
	MouseDown EventType = "mousedown"
	MouseUp   EventType = "mouseup"
	Wheel     EventType = "wheel"
	KeyPress  EventType = "key"
	TextInput EventType = "text" // typed or pasted
)

// An Event is one input of a person.
type Event struct {
	Type EventType `json:"type"`
	Point
	Button     string  `json:"button,omitempty"` // that changes, or for a move that is held
	ClickCount int64   `json:"click_count,omitempty"`
	Modifiers  string  `json:"modifiers,omitempty"` // of a mouse event, such as "Control+Shift"
	DeltaX     float64 `json:"delta_x,omitempty"`
	DeltaY     float64 `json:"delta_y,omitempty"`
	Key        string  `json:"key,omitempty"` // as Press takes it
	Text       string  `json:"text,omitempty"`
}

// wheelParams has both deltas, which Chrome requires and mouseEvent omits when they are 0.
type wheelParams struct {
	Type cdpinput.DispatchMouseEventType `json:"type"`
	Point
	DeltaX float64 `json:"deltaX"`
	DeltaY float64 `json:"deltaY"`
}

// A Person forwards a person's events to one tab, and hides what they type from the caller.
type Person struct {
	controller *Controller
	// A page can submit and clear a field at any key, so both forms of the text are tracked.
	typedText   []rune
	typedOrigin string
	fieldValues map[snapshot.Element]string
}

// NewPerson returns a Person for the tab of c.
func NewPerson(c *Controller) *Person {
	return &Person{controller: c, fieldValues: map[snapshot.Element]string{}}
}

// Send forwards event. Unless it is a MouseMove or Wheel, ctx must have an input operation of the tab.
func (p *Person) Send(ctx context.Context, event Event) error {
	switch event.Type {
	case TextInput:
		return p.sendText(ctx, event.Text)
	case KeyPress:
		k, err := parseKeystroke(event.Key)
		if err != nil {
			return err
		}
		return p.sendKey(ctx, k)
	case Wheel:
		params := wheelParams{cdpinput.DispatchMouseEventTypeMouseWheel, event.Point, event.DeltaX, event.DeltaY}
		return p.controller.tab.Session().Call(ctx, cdpinput.CommandDispatchMouseEvent, params, nil)
	case MouseDown:
		p.MaskTypedText()
	}
	mouse, err := event.toMouseEvent()
	if err != nil {
		return err
	}
	return p.controller.sendMouse(ctx, mouse)
}

func (e Event) toMouseEvent() (mouse mouseEvent, err error) {
	button := cdpinput.MouseButton(e.Button)
	switch e.Type {
	case MouseDown:
		mouse = newMouseDown(e.Point, button, e.ClickCount)
	case MouseUp:
		mouse = newMouseUp(e.Point, button, e.ClickCount)
	case MouseMove:
		mouse = newMouseMove(e.Point)
		mouse.Button, mouse.Buttons = button, mouseButtonMasks[button]
	default:
		return mouse, fmt.Errorf("unknown event type %q", e.Type)
	}
	mouse.Modifiers, err = parseModifiers(e.Modifiers)
	return mouse, err
}

// sendText types a short line key by key, which a code with one field for each digit requires.
func (p *Person) sendText(ctx context.Context, text string) error {
	const maxKeyCount = 16
	if utf8.RuneCountInString(text) > maxKeyCount || containsControl(text) {
		return p.editFocused(ctx, text, func() error {
			return p.controller.tab.Session().Send(ctx, cdpinput.InsertText, cdpinput.InsertTextParams{Text: text}).Wait(ctx)
		})
	}
	for _, r := range text {
		if err := p.sendKey(ctx, newKeystroke(r)); err != nil {
			return err
		}
	}
	return nil
}

func containsControl(text string) bool { return strings.ContainsFunc(text, unicode.IsControl) }

func (p *Person) sendKey(ctx context.Context, k keystroke) error {
	send := func() error { return p.controller.sendKey(ctx, k) }
	switch {
	case k.Key.Key == "Backspace" || k.Key.Key == "Delete":
		if k.Key.Key == "Backspace" && len(p.typedText) > 0 {
			p.typedText = p.typedText[:len(p.typedText)-1]
		}
		return p.editFocused(ctx, "", send)
	case k.isPaste():
		return errors.New("a paste must be sent as text, so that it can be masked")
	case k.Text == "" || containsControl(k.Text):
		p.MaskTypedText()
		return send()
	}
	return p.editFocused(ctx, k.Text, send)
}

// editFocused calls send, which enters text (or "" for a deletion) in the focused element, once that element is protected.
func (p *Person) editFocused(ctx context.Context, text string, send func() error) error {
	focused, _, err := p.controller.findFocused(ctx)
	if err != nil {
		return err
	}
	field, err := focused.Doc.Call(ctx, injected.ReadEditedField, injected.EditedFieldRequest{ID: focused.ID})
	if err != nil {
		return err
	}
	if text == "" && !field.Sensitive || text == " " && !field.Exists { // Neither enters anything to hide.
		return send()
	}
	if err := p.controller.enforcer.BeginPersonInput(); err != nil {
		return err
	}
	protect := injected.EditedFieldRequest{ID: focused.ID, MarkSensitive: true}
	if _, err := focused.Doc.Call(ctx, injected.ReadEditedField, protect); err != nil {
		return err
	}
	p.typedText, p.typedOrigin = append(p.typedText, []rune(text)...), focused.Doc.Origin()
	if err := send(); err != nil {
		return err
	}
	if field, err = focused.Doc.Call(ctx, injected.ReadEditedField, protect); err == nil && field.Exists {
		p.fieldValues[focused] = field.Value
	}
	return page.IgnoreStale(err)
}

// MaskTypedText has the text since the last click or named key masked in all output.
func (p *Person) MaskTypedText() {
	// A shorter text is a correction or a shortcut, and a single character would be masked everywhere.
	const minTypedLength, minValueLength = 4, 2
	if len(p.typedText) >= minTypedLength {
		p.controller.enforcer.AddPersonInput(p.typedOrigin, string(p.typedText))
	}
	for field, value := range p.fieldValues {
		if utf8.RuneCountInString(value) >= minValueLength {
			p.controller.enforcer.AddPersonInput(field.Doc.Origin(), value)
		}
	}
	p.typedText = nil
	clear(p.fieldValues)
}
