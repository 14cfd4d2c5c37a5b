package action

import (
	"context"
	"errors"

	"example.com/glass/capability"
)

type dialogInput struct {
	Answer string `json:"answer" arg:"required" enum:"accept|dismiss"`
	Text   string `json:"text,omitempty" arg:"optional" help:"for a prompt"`
}

func (in dialogInput) validate() error {
	if in.Answer == "" || in.Answer == "dismiss" && in.Text != "" {
		return errors.New("the answer is accept, with a text for a prompt, or dismiss")
	}
	return nil
}

func init() {
	registerAction(Spec{
		Name: "dialog", Group: Act, Zone: capability.Orange, RequiresPage: true,
		Summary: "Answer the open dialog, or else the next", Example: "--session work dialog accept",
	}, func(ctx context.Context, e *callContext, in dialogInput) (output, error) {
		answer := func(ctx context.Context) error { return e.tab.AnswerDialog(ctx, in.Answer == "accept", in.Text) }
		if e.tab.Dialog() == nil {
			return output{text: "no dialog is open; this page's next one gets that answer"}, answer(ctx)
		}
		return e.runAndDiff(ctx, answer)
	})
}
