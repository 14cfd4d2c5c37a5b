package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/glass/capability"
)

type fillInput struct {
	Target     string   `json:"target" arg:"required"`
	Text       *string  `json:"text,omitempty" arg:"optional"`
	More       []string `json:"more,omitempty" arg:"optional" value:"TARGET TEXT" help:"more fields: target, text, target, text"`
	FromSecret string   `json:"from_secret,omitempty" value:"NAME" help:"a secret's name, in place of text"`
	FromTOTP   string   `json:"from_totp,omitempty" value:"NAME" help:"a secret that holds a TOTP key; enters its current code"`
}

// Its errors quote no target after the first: with missing quotes, it may be part of a password.
func (in fillInput) validate() error {
	switch {
	case (in.Text == nil) == (in.FromSecret+in.FromTOTP == ""), in.FromSecret != "" && in.FromTOTP != "":
		return errors.New(`fill takes either a text or --from-secret NAME or --from-totp NAME; the text "" clears a field`)
	case len(in.More)%2 != 0:
		return errors.New("the last target has no text; put quotes around text that has spaces")
	}
	for field := range slices.Chunk(in.More, 2) {
		if checkTargets(field[0]) != nil {
			return errors.New("a target after the first is empty or malformed; use a ref, a name, role=, label=, text= or css=")
		}
	}
	return checkTargets(in.Target)
}

func init() {
	registerInputAction(Spec{
		Name: "fill", Zone: capability.Orange, SetsValue: true, Summary: "Set fields, editors, dates or sliders",
		Example: "--session work fill Email ada@example.com Name Ada",
	}, runFill)
}

func runFill(ctx context.Context, e *callContext, in fillInput) (err error) {
	if in.Text != nil {
		err = e.tab.Fill(ctx, parseOptionalTarget(in.Target), *in.Text)
	} else if in.FromTOTP != "" {
		err = fillTOTP(ctx, e, in)
	} else if err = UsageError(e.Vault.Check(in.FromSecret)); err == nil {
		err = e.tab.FillSecret(ctx, parseOptionalTarget(in.Target), func(origin string) (string, error) { return e.Vault.GetValue(in.FromSecret, origin) })
	}
	for i := 0; err == nil && i < len(in.More); i += 2 {
		if err = e.tab.Fill(ctx, parseOptionalTarget(in.More[i]), in.More[i+1]); err != nil {
			err = fmt.Errorf("stopped at field %d, after filling those before it: %w", i/2+2, err)
		}
	}
	return err
}

func fillTOTP(ctx context.Context, e *callContext, in fillInput) error {
	getCode, err := e.Vault.PrepareTOTP(ctx, in.FromTOTP)
	if err != nil {
		return cmp.Or(context.Cause(ctx), UsageError(err))
	}
	return e.tab.FillSecret(ctx, parseOptionalTarget(in.Target), getCode)
}
