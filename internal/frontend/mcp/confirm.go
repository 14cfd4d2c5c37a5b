package mcp

import (
	"cmp"
	"context"
	"reflect"

	"example.com/glass/capability"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/cmdline"
)

type confirmInput struct {
	Capability string `json:"capability" arg:"required"`
	Token      string `json:"token"`
}

func newConfirmTool(byClient bool) *tool {
	return &tool{
		name: "confirm", summary: "Ask the user to allow one use of a capability, or redeem their token", fields: cmdline.Fields(reflect.TypeFor[confirmInput]()),
		prepare: func(in input) (handler, error) {
			subject, subjectErr := in.takeText("capability")
			token, tokenErr := in.takeText("token")
			c, err := capability.ParseConfirmation(subject, action.Names()...)
			return func(j *job) reply {
				asker := j.getAsker()
				if byClient {
					asker = capability.AskerFunc(approveAll)
				}
				return j.confirm(c, token, asker)
			}, cmp.Or(subjectErr, tokenErr, err)
		},
	}
}

// approveAll implements --confirm-by client, where the user has already approved the call of confirm.
func approveAll(context.Context, capability.Question) (capability.Answer, error) {
	return capability.Answer{Allow: true}, nil
}

func (j *job) confirm(c capability.Confirmation, token string, asker capability.Asker) reply {
	runner := j.session.runner
	ctx, finish := runner.Gate.OpenScope(j.ctx, capability.Call{Action: "confirm", Asker: asker, Conversation: j.session.conversation})
	var err error
	if token != "" {
		err = runner.Gate.RedeemToken(ctx, c.Capability, token)
	} else {
		err = runner.Gate.RequestToken(ctx, c)
	}
	finish(err)
	if err != nil {
		return reply{parts: []part{newTrustedPart(runner.ClassifyError(err).Message)}, failed: true}
	}
	return newTrustedReply("one use of " + string(c.Capability) + " may go ahead")
}
