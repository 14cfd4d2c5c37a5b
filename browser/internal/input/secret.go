package input

import (
	"cmp"
	"context"
	"slices"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/browser/internal/snapshot"
	"example.com/glass/capability"
	"example.com/glass/internal/base/remedy"
)

// A redactor recognizes a secret only while it is whole. These checks keep the
// caller from taking one apart, or moving it to where the page would show it.

func newSecretRefusal(action, reason string) error {
	return &capability.Refusal{Request: capability.Request{Action: action}, Verdict: capability.Deny, Reason: reason, Code: remedy.SecretBlocked}
}

// checkSecretDestination refuses a sandboxed document, and requires expose_secret for a field that shows its value.
func (c *Controller) checkSecretDestination(ctx context.Context, e snapshot.Element) error {
	state, err := e.Doc.Call(ctx, injected.ReadSecretContext, e.ID)
	switch {
	case err != nil:
		return err
	case state.Sandboxed:
		return newSecretRefusal("fill", e.String()+" is in a sandboxed document, whose opaque origin may receive no secret")
	case state.CredentialField:
		return nil
	}
	return c.tab.Require(ctx, capability.Request{
		Capability: capability.ExposeSecret, Origin: e.Doc.Origin(), Detail: "fill a secret into " + e.String() + ", which is not a password or code field",
	})
}

// protectSecretFromKey refuses to copy a secret, and has any other key replace the whole value of a field that holds one.
func (c *Controller) protectSecretFromKey(ctx context.Context, focused snapshot.Element, k keystroke) error {
	if !c.enforcer.HasSecrets() {
		return nil
	}
	state, err := focused.Doc.Call(ctx, injected.ReadSecretContext, focused.ID)
	if err != nil {
		return err
	}
	holdsSecret := c.enforcer.ContainsSecret(state.FieldValue)
	if k.isCopy() && (holdsSecret || c.enforcer.ContainsSecret(state.SelectionContext)) {
		return newSecretRefusal("press", "the focused field or the selected text holds a secret, which cannot be copied")
	}
	if holdsSecret {
		_, err = focused.Doc.Call(ctx, injected.SelectFieldValue, focused.ID)
	}
	return err
}

// checkDragHasNoSecret refuses to drag a secret, or to drop into a field that holds one.
func (c *Controller) checkDragHasNoSecret(ctx context.Context, source, destination snapshot.Element) error {
	if !c.enforcer.HasSecrets() {
		return nil
	}
	from, sourceErr := source.Doc.Call(ctx, injected.ReadSecretContext, source.ID)
	to, destinationErr := destination.Doc.Call(ctx, injected.ReadSecretContext, destination.ID)
	if slices.ContainsFunc([]string{from.FieldValue, from.Text, from.SelectionContext, to.FieldValue}, c.enforcer.ContainsSecret) {
		return newSecretRefusal("drag", "the source, the selected text or the destination holds a secret, which cannot be dragged or edited")
	}
	return cmp.Or(sourceErr, destinationErr)
}
