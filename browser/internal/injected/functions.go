package injected

// A Function is the name of a page function, with the types of its argument and result.
type Function[In, Out any] string

// A Traversal is a page function that returns a string, followed by the elements that may host
// closed shadow roots. The string starts with the JSON of a Header.
type Traversal[In, Header any] string

// None is the argument or result of a function that has none.
type None = struct{}

// Functions in src/dom and src/activity. An int is an element id unless stated otherwise.
const (
	ResolveElementID   Function[int, None]               = "resolveElementId"   // returns a remote object
	GetDocumentOrProbe Function[bool, None]              = "getDocumentOrProbe" // returns a remote object
	RegisterClosedRoot Function[None, None]              = "registerClosedRoot" // takes the root as a remote object
	ResetReportedHosts Function[None, None]              = "resetReportedHosts"
	GenerateSelectors  Function[int, []string]           = "generateSelectors"
	ListLinks          Function[None, []string]          = "listLinks"
	ListStorageItems   Function[None, []StorageItem]     = "listStorageItems"
	StartDownload      Function[string, None]            = "startDownload"   // takes a URL
	WaitForMutation    Function[int64, None]             = "waitForMutation" // takes a timeout in milliseconds
	WaitUntilSettled   Function[SettleRequest, Activity] = "waitUntilSettled"
)

// Functions in src/snapshot, src/fields and src/extract.
const (
	ReadOutline           Traversal[OutlineRequest, OutlineHeader] = "readOutline"
	ReadMarkup            Traversal[MarkupRequest, MarkupHeader]   = "readMarkup"
	FilterByScope         Function[ScopeRequest, []int]            = "filterByScope"         // returns indexes of CandidateIDs
	UpdateListenerTargets Function[ListenerUpdate, []int]          = "updateListenerTargets" // takes the added nodes as remote objects
	ReadValue             Function[ValueRequest, ValueResult]      = "readValue"
	ReadSensitiveValues   Function[None, []string]                 = "readSensitiveValues"
	ReadSecretContext     Function[int, SecretContext]             = "readSecretContext"
	SelectFieldValue      Function[int, None]                      = "selectFieldValue"
	SelectNodes           Function[MatchRequest, string]           = "selectNodes" // in ExtractionScript; returns the JSON of a MatchResult
)

// Functions in src/input.
const (
	FilterVisible          Function[[]int, []int]                     = "filterVisible"
	FindClickablePoint     Function[HitTestRequest, HitTestResult]    = "findClickablePoint"
	TranslateFramePoint    Function[HitTestRequest, HitTestResult]    = "translateFramePoint" // takes the frame element as a remote object
	PrepareCoordinateClick Function[Point, bool]                      = "prepareCoordinateClick"
	GetInputOutcome        Function[None, Actionability]              = "getInputOutcome"
	FinishInputTracking    Function[None, Actionability]              = "finishInputTracking"
	InterceptDrop          Function[int, None]                        = "interceptDrop"
	IsDragActive           Function[None, bool]                       = "isDragActive"
	DescribeFocus          Traversal[None, FocusState]                = "describeFocus"
	FocusElement           Function[FocusRequest, Actionability]      = "focusElement"
	InspectControl         Function[int, ControlState]                = "inspectControl"
	ValidateText           Function[FillRequest, string]              = "validateText"
	GetExceededMaxLength   Function[FillRequest, int]                 = "getExceededMaxLength"
	InsertSecret           Function[FillRequest, None]                = "insertSecret"
	SetPickerValue         Function[FillRequest, None]                = "setPickerValue"
	DescribePoint          Function[Point, PointDescription]          = "describePoint"
	SetFocused             Function[FocusChange, None]                = "setFocused"
	HasFocus               Function[int, bool]                        = "hasFocus"
	BeginFill              Function[FillRequest, FillPlan]            = "beginFill"
	RecordClearing         Function[int, None]                        = "recordClearing"
	AdvanceSegment         Function[int, bool]                        = "advanceSegment"
	FinishFill             Function[FillRequest, FillResult]          = "finishFill"
	CheckFilledValue       Function[FillRequest, ValueCheck]          = "checkFilledValue"
	BeginTyping            Function[TypingRequest, None]              = "beginTyping"
	CheckTypedText         Function[FillRequest, ValueCheck]          = "checkTypedText"
	PasteText              Function[FillRequest, PasteOutcome]        = "pasteText"
	CheckEditorSelection   Function[FillRequest, ValueCheck]          = "checkEditorSelection"
	ReadSteppers           Function[int, []Stepper]                   = "readSteppers"
	IgnoreOpenCalendars    Function[int, None]                        = "ignoreOpenCalendars"
	ReadCalendar           Function[CalendarRequest, *Calendar]       = "readCalendar"
	CheckPickedDate        Function[FillRequest, ValueCheck]          = "checkPickedDate"
	MatchOptions           Function[SelectRequest, OptionMatch]       = "matchOptions"
	SelectMatchedOptions   Function[int, Actionability]               = "selectMatchedOptions"
	CheckSelectedOptions   Function[SelectRequest, ValueCheck]        = "checkSelectedOptions"
	FindSelectWithOption   Function[string, int]                      = "findSelectWithOption"
	BeginSelection         Function[SelectionRequest, SelectionState] = "beginSelection"
	RemoveFilter           Function[int, None]                        = "removeFilter"
	IsPopupOpen            Function[int, bool]                        = "isPopupOpen"
	FindOption             Function[FillRequest, OptionMatch]         = "findOption"
	ScrollOptions          Function[OptionScrollRequest, bool]        = "scrollOptions"
	CheckChosenOption      Function[FillRequest, ValueCheck]          = "checkChosenOption"
	InspectDisclosure      Function[int, Disclosure]                  = "inspectDisclosure"
	BeginDrag              Function[DragRequest, None]                = "beginDrag"
	GetDropDisplacement    Function[DragRequest, Point]               = "getDropDisplacement"
	WaitForDragResponse    Function[None, None]                       = "waitForDragResponse"
	CheckDrag              Function[DragRequest, DragEffect]          = "checkDrag"
	ScrollContainer        Function[ScrollRequest, ScrollResult]      = "scrollContainer"
)

// Functions in src/capture.
const (
	ScanSensitiveFields Traversal[FieldScanRequest, FieldScanResult] = "scanSensitiveFields"
	UnmaskFields        Function[None, None]                         = "unmaskFields"
	DrawBadges          Function[[]Badge, None]                      = "drawBadges"
	RemoveBadges        Function[None, None]                         = "removeBadges"
	TranslatePage       Function[Point, None]                        = "translatePage"
	RestorePagePosition Function[None, None]                         = "restorePagePosition"
	WaitForPaint        Function[None, bool]                         = "waitForPaint"
)
