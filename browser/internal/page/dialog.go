package page

import (
	"cmp"
	"context"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/internal/base/remedy"
)

// A Dialog is a confirm or prompt dialog that an input action opened. It blocks
// the page, and is the error of every other call until it is answered.
type Dialog struct {
	Type    string `json:"type"`
	Message string `json:"message"`

	defaultText string
}

func (d *Dialog) String() string {
	return fmt.Sprintf("%s %q", d.Type, TruncateText(d.Message, 300))
}

func (d *Dialog) Error() string {
	return d.String() + " is open; answer it with `dialog accept` or `dialog dismiss`"
}

// ReasonCode returns the stable code of the error.
func (*Dialog) ReasonCode() string { return remedy.DialogOpen }

type dialogResponse struct {
	accept      bool
	text        string
	commitCount int // a response given in advance applies only to the document of that time
}

// Dialog returns the dialog that is open, or nil.
func (t *Tab) Dialog() *Dialog { return t.manager.withLock(func() *Dialog { return t.dialog }) }

func (t *Tab) takeDialog() (dialog *Dialog) {
	t.manager.update(func() { dialog, t.dialog = t.dialog, nil })
	return dialog
}

// onDialogOpening leaves a confirm or prompt that input caused to the caller,
// and answers any other dialog at once, so that nothing blocks.
func (t *Tab) onDialogOpening(_ cdpclient.Session, e *cdppage.EventJavascriptDialogOpening) {
	const maxDialogCount = 100
	dialog := &Dialog{Type: string(e.Type), Message: e.Message, defaultText: e.DefaultPrompt}
	isQuestion := e.Type == cdppage.DialogTypeConfirm || e.Type == cdppage.DialogTypePrompt
	response, op := dialogResponse{accept: !isQuestion}, t.operation
	switch next := t.nextDialogResponse; {
	case next != nil && next.commitCount == t.navigation.commitCount && e.Type != cdppage.DialogTypeAlert:
		response, t.nextDialogResponse = *next, nil
	case op == nil && t.manager.config.Interactive, isQuestion && op != nil && op.isInput:
		t.dialog = dialog
		t.Notify(NoticeDialog, e.URL, dialog.Error())
		t.cancelOperation(dialog)
		return
	}
	// A script that loops until a dialog is accepted would block its page for good.
	if op != nil {
		if op.dialogCount++; op.dialogCount%maxDialogCount == 0 {
			t.Send(runtime.TerminateExecution, cdp.Empty{})
			t.Notify(NoticeInfo, "", "a script kept opening dialogs, so glass stopped it")
		}
	}
	t.respondToDialog(t.manager.lifetimeCtx, dialog, response)
}

func (t *Tab) respondToDialog(ctx context.Context, dialog *Dialog, response dialogResponse) *cdpclient.Reply {
	outcome := "dismissed"
	if response.accept {
		outcome = "accepted"
	}
	t.Notify(NoticeDialog, "", dialog.String()+" was "+outcome)
	return t.session.Send(ctx, cdppage.HandleJavaScriptDialog, cdppage.HandleJavaScriptDialogParams{Accept: response.accept, PromptText: cmp.Or(response.text, dialog.defaultText)})
}

// AnswerDialog answers the open dialog as an input action, or else the document's next dialog.
func (t *Tab) AnswerDialog(ctx context.Context, accept bool, text string) error {
	response := dialogResponse{accept: accept, text: text}
	dialog := t.takeDialog()
	if dialog == nil {
		t.manager.update(func() { response.commitCount, t.nextDialogResponse = t.navigation.commitCount, &response })
		return nil
	}
	return t.RunInput(ctx, nil, func(ctx context.Context) error { return t.respondToDialog(ctx, dialog, response).Wait(ctx) })
}
