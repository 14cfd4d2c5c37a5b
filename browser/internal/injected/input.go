package injected

// Actionability is the reason why an element cannot take input, or the outcome of input. It is empty if there is no obstacle.
type Actionability string

// The values of Actionability.
const (
	Received         Actionability = "received"
	Detached         Actionability = "detached"
	Hidden           Actionability = "hidden"
	Disabled         Actionability = "disabled"
	ReadOnly         Actionability = "readOnly"
	Unstable         Actionability = "unstable"
	OutsideViewport  Actionability = "outsideViewport"
	Obscured         Actionability = "obscured"
	NoPointerEvents  Actionability = "noPointerEvents"
	NotFocusable     Actionability = "notFocusable"
	Intercepted      Actionability = "intercepted"
	MovedDuringClick Actionability = "movedDuringClick"
	NotReceived      Actionability = "notReceived"
	MovedAfterPress  Actionability = "movedAfterPress"
	NativeOption     Actionability = "nativeOption"
	OffsetOutside    Actionability = "offsetOutside"
)

// A PointerAction is the input that follows a hit test.
type PointerAction string

// The values of PointerAction.
const (
	PointerPress     PointerAction = "press"
	PointerHover     PointerAction = "hover"
	PointerDragStart PointerAction = "dragStart"
	PointerDrop      PointerAction = "drop"
)

// A CaretMode is the caret position after an element is focused.
type CaretMode string

// The values of CaretMode.
const (
	CaretUnchanged CaretMode = ""
	CaretAtEnd     CaretMode = "end"
	CaretSelectAll CaretMode = "all"
)

// A Point is a position in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// A BoundingBox is a rectangle in CSS pixels.
type BoundingBox struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// A HitTestRequest names an element, or a Point and a Box in a child frame.
type HitTestRequest struct {
	Point
	Box       BoundingBox   `json:"box"`
	ID        int           `json:"id"`
	Action    PointerAction `json:"action"`
	Alignment string        `json:"alignment"`        // the scrollIntoView alignment to apply first, if any
	Offset    *Point        `json:"offset,omitempty"` // the only point to use, from the top left corner of the element
}

// A HitTestResult is a clickable Point, or the reason why there is none.
type HitTestResult struct {
	Point
	Box           BoundingBox   `json:"box"` // of the element
	Actionability Actionability `json:"actionability"`
	Overlay       Match         `json:"overlay"` // the element that obscures the target
}

// A FocusRequest names the element to focus.
type FocusRequest struct {
	ID    int       `json:"id"`
	Caret CaretMode `json:"caret"`
}

// FocusState describes the focused element of a document.
type FocusState struct {
	ID        int  `json:"id"`
	IsFrame   bool `json:"isFrame"`
	Sensitive bool `json:"sensitive"`
}

// A FocusChange gives an element the focus, or takes it away.
type FocusChange struct {
	ID      int  `json:"id"`
	Focused bool `json:"focused"`
}

// A PointDescription is the element at a point.
type PointDescription struct {
	ID         int    `json:"id"`
	Tag        string `json:"tag"`
	FramePoint *Point `json:"framePoint"` // the point within the element, if that is a frame
}

// A ControlKind specifies how the value of a control is set.
type ControlKind string

// The values of ControlKind.
const (
	NoControl         ControlKind = ""
	TextControl       ControlKind = "text"
	PickerControl     ControlKind = "picker" // a native date, time, colour or range input
	SelectControl     ControlKind = "select"
	ToggleControl     ControlKind = "toggle"
	FileControl       ControlKind = "file"
	CodeEditorControl ControlKind = "codeEditor"
	TerminalControl   ControlKind = "terminal"
	StepperControl    ControlKind = "stepper"  // an ARIA slider or spin button
	SectionsControl   ControlKind = "sections" // a group of spin buttons, such as the parts of a date
)

// ControlState is the state of a control when it was inspected.
type ControlState struct {
	ControlID     int           `json:"id"`
	Kind          ControlKind   `json:"kind"`
	Actionability Actionability `json:"actionability"`
	Sensitive     bool          `json:"sensitive"`
	Checked       bool          `json:"checked"`
	Radio         bool          `json:"radio"`
	Multiple      bool          `json:"multiple"`
	Constrained   bool          `json:"constrained"` // it rejects some single lines of text
	HasOptions    bool          `json:"hasOptions"`  // it is a combobox or listbox that the page draws
	IsProxy       bool          `json:"isProxy"`     // it only receives the input of an editor or terminal
	Placeholder   string        `json:"placeholder"`
}

// A FillRequest is the text for a field.
type FillRequest struct {
	ID     int         `json:"id"`
	Text   string      `json:"text"`
	Access ValueAccess `json:"access"`
}

// A FillPlan specifies how to enter text into a field that has been focused.
type FillPlan struct {
	Actionability   Actionability `json:"actionability"`
	Segmented       bool          `json:"segmented"`       // the text may continue in the inputs that follow
	SkipsSeparators bool          `json:"skipsSeparators"` // the segments have no room for spaces and hyphens
	Masked          bool          `json:"masked"`          // a mask expects one key for each character
	NeedsClearing   bool          `json:"needsClearing"`   // the old value may not be read, so only its deletion shows that the field is editable
}

// A ValueCheck is the result of reading a control back.
type ValueCheck struct {
	Matches bool    `json:"matches"`
	Actual  *string `json:"actual"` // set on a mismatch, if the caller may read it
}

// A BlurNeed indicates whether a field must lose the focus before it is read back. It is empty if not.
type BlurNeed string

// The values of BlurNeed.
const (
	BlurRequired    BlurNeed = "required"
	BlurIfListening BlurNeed = "ifListening" // if the field has a blur or change listener
)

// A FillResult is the state of a field after a fill.
type FillResult struct {
	Matches       bool          `json:"matches"`
	Outcome       Actionability `json:"outcome"`
	Blur          BlurNeed      `json:"blur"`
	RestoresFocus bool          `json:"restoresFocus"` // after the blur
}

// A TypingRequest names the field that keys are about to be typed into.
type TypingRequest struct {
	ID             int  `json:"id"`
	AfterLineBreak bool `json:"afterLineBreak"`
}

// A PasteOutcome indicates whether an editor has taken pasted text.
type PasteOutcome string

// The values of PasteOutcome for an editor that has the focus.
const (
	PasteHandled   PasteOutcome = "handled"
	PasteUnhandled PasteOutcome = "unhandled"
)

// A Stepper is an ARIA slider or spin button. A number is nil if its attribute is missing.
type Stepper struct {
	ID       int      `json:"id"`
	Value    *float64 `json:"value"`
	Min      *float64 `json:"min"`
	Max      *float64 `json:"max"`
	Text     string   `json:"text"`
	Editable bool     `json:"editable"`
}

// A CalendarRequest names a date field and a day of the month.
type CalendarRequest struct {
	ID  int `json:"id"`
	Day int `json:"day"`
}

// A Calendar is the month that a date picker shows. An id is 0 if that control is missing or disabled.
type Calendar struct {
	Year       int `json:"year"`
	Month      int `json:"month"`
	DayID      int `json:"dayID"`
	PreviousID int `json:"previousID"`
	NextID     int `json:"nextID"`
	YearID     int `json:"yearID"`
}

// A SelectRequest names options of a <select>.
type SelectRequest struct {
	ID     int         `json:"id"`
	Labels []string    `json:"labels"`
	Access ValueAccess `json:"access"`
}

// An OptionMatch is the result of looking for options by label.
type OptionMatch struct {
	Actionability Actionability `json:"actionability"`
	OptionID      int           `json:"optionID"` // in a custom widget
	IsSelected    bool          `json:"isSelected"`
	Label         *string       `json:"label"`      // in a <select>, the first label that has no unique match
	Duplicates    []string      `json:"duplicates"` // descriptions of the matches, if there are several
	Options       []string      `json:"options"`    // the enabled options, if there is no match
	FilterID      int           `json:"filterID"`   // the input that filters them, or 0
}

// A SelectionRequest names a combobox and the label of an option.
type SelectionRequest struct {
	ID      int    `json:"id"`
	Text    string `json:"text"`
	IsFirst bool   `json:"isFirst"` // of the labels of one action
}

// SelectionState is the state of a combobox before an option is chosen.
type SelectionState struct {
	IsSelected bool `json:"isSelected"`
	IsOpen     bool `json:"isOpen"`
}

// An OptionScrollRequest scrolls the popup of a combobox to its start, or else by one page.
type OptionScrollRequest struct {
	ID      int  `json:"id"`
	ToStart bool `json:"toStart"`
}

// A Disclosure is an element that expands and collapses.
type Disclosure struct {
	Actionability Actionability `json:"actionability"`
	ID            int           `json:"id"`       // 0 if there is none
	ToggleID      int           `json:"toggleID"` // the element that takes the input
	Expanded      bool          `json:"expanded"`
	UsesArrowKeys bool          `json:"usesArrowKeys"`
	HasPopup      bool          `json:"hasPopup"`
}

// A DragRequest names an element of a drag. src/input/drag.js documents the fields.
type DragRequest struct {
	ID            int    `json:"id"`
	DestinationID int    `json:"destinationID"`
	Position      string `json:"position"`
	IsToPoint     bool   `json:"isToPoint"`
}

// A DragEffect is what a drag has changed.
type DragEffect string

// The values of DragEffect.
const (
	DragChanged      DragEffect = "changed"
	DragUnchanged    DragEffect = "unchanged"
	DragMisplaced    DragEffect = "misplaced"    // the source is not at the requested position in its list
	DragUnobservable DragEffect = "unobservable" // the source is a canvas
)

// A ScrollRequest names an element, a direction or both.
type ScrollRequest struct {
	ID        int    `json:"id"`
	Direction string `json:"direction"`
}

// A ScrollResult is the position after scrolling, in CSS pixels.
type ScrollResult struct {
	Actionability Actionability `json:"actionability"`
	Offset        float64       `json:"offset"`
	MaxOffset     float64       `json:"maxOffset"`
}
