package browser

import (
	"context"
	"time"

	"example.com/glass/browser/internal/capture"
	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/enforce"
	"example.com/glass/browser/internal/input"
	"example.com/glass/browser/internal/page"
	"example.com/glass/browser/internal/snapshot"
)

// The types of the API that internal packages define.
type (
	// A Target identifies an element. See [ParseTarget].
	Target = snapshot.Target
	// OutlineOptions select what [Tab.Outline] reads.
	OutlineOptions = snapshot.OutlineOptions
	// TextOptions select what [Tab.Text] reads.
	TextOptions = snapshot.TextOptions
	// A Condition is a state of the page, for [Tab.Wait].
	Condition = snapshot.Condition
	// A Change is the result of [Tab.Watch].
	Change = snapshot.Change
	// A Trace collects what is needed to replay a call. See [WithTrace].
	Trace = snapshot.Trace
	// A Point is a position in the viewport, in CSS pixels.
	Point = input.Point
	// ClickOptions configure [Tab.Click].
	ClickOptions = input.ClickOptions
	// A ScrollPosition is the result of [Tab.Scroll].
	ScrollPosition = input.ScrollPosition
	// A Consent is the result of [Tab.DismissConsent].
	Consent = input.Consent
	// ScreenshotOptions select what [Tab.Screenshot] shows.
	ScreenshotOptions = capture.ScreenshotOptions
	// A Redactor masks secrets and sensitive values. See [Options].
	Redactor = enforce.Redactor
	// A Request is one entry of [Tab.Requests].
	Request = page.Request
	// A Response describes the HTTP response of a page.
	Response = page.Response
	// A ConsoleMessage is one entry of [Tab.Console].
	ConsoleMessage = page.ConsoleMessage
	// A Notice is one entry of [Browser.Notices].
	Notice = page.Notice
	// A WriteRecord is one entry of [Browser.Writes].
	WriteRecord = enforce.WriteRecord
	// A Call identifies an invocation for [Tab.RunCall].
	Call = enforce.Call
	// NoticeKind is the category of a [Notice].
	NoticeKind = page.NoticeKind

	// A Dialog blocks its page, and is the error of every call but [Tab.AnswerDialog].
	Dialog = page.Dialog
	// A LoadError reports why a page could not be fetched.
	LoadError = page.LoadError
	// A NoMatchError reports that no element matches a target.
	NoMatchError = snapshot.NoMatchError
	// An AmbiguousError reports that several elements match a target.
	AmbiguousError = snapshot.AmbiguousError
	// A GoneError reports that a ref names no element of the tab.
	GoneError = snapshot.GoneError
)

// The kinds of notice.
const (
	NoticeRedirect = page.NoticeRedirect
	NoticeBlocked  = page.NoticeBlocked // a host, URL or write that policy refused
	NoticeSent     = page.NoticeSent    // a write
	NoticeHeld     = page.NoticeHeld    // a write that waits for an approval
	NoticeDialog   = page.NoticeDialog
	NoticeTab      = page.NoticeTab
	NoticeDownload = page.NoticeDownload
	NoticeInfo     = page.NoticeInfo
	NoticeWarning  = page.NoticeWarning // about the configuration of glass
)

// MaxPageSize is the largest decoded document, in bytes, that [Tab.Load] and a [Fetcher] accept.
const MaxPageSize = page.MaxPageSize

var (
	// ErrClosed is the result of every call once Chrome has exited.
	ErrClosed = cdpclient.ErrClosed
	// ErrTimeout is wrapped by the error of a call that timed out.
	ErrTimeout = page.ErrTimeout
	// ErrCrashed is the result of calls on a tab whose renderer has died.
	ErrCrashed = page.ErrCrashed
	// ErrTooLarge is the result of loading a document that exceeds [MaxPageSize].
	ErrTooLarge = page.ErrTooLarge
	// ErrNotAPage is the result of loading a download, or a response with no content.
	ErrNotAPage = page.ErrNotAPage
)

// ParseTarget reads a ref ("e3"), "role=button;name=Continue", "label=Email",
// "text=Register", "css=#go", or plain words to match against accessible names.
func ParseTarget(source string) (Target, error) { return snapshot.ParseTarget(source) }

// MustTarget is [ParseTarget] for a constant. It panics if source is malformed.
func MustTarget(source string) Target { return snapshot.MustTarget(source) }

// ValidateKey reports why [Tab.Press] would reject key.
func ValidateKey(key string) error { return input.ValidateKey(key) }

// ScrollDirections lists the directions that [Tab.Scroll] takes.
func ScrollDirections() []string { return input.ScrollDirections() }

// WithTimeout returns a context whose calls have another timeout than
// [Options].Timeout. Unlike a deadline, it is paused during an approval.
func WithTimeout(ctx context.Context, timeout time.Duration) context.Context {
	return page.WithTimeout(ctx, timeout)
}

// WithFailFast returns a context in which a call fails within two seconds, not at
// its timeout, if its target matches nothing and the page has no pending work.
func WithFailFast(ctx context.Context) context.Context { return page.WithFailFast(ctx) }

// WithTrace returns a context whose calls, made one at a time, fill in trace.
func WithTrace(ctx context.Context, trace *Trace) context.Context {
	return snapshot.WithTrace(ctx, trace)
}
