package page

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"example.com/glass/browser/internal/cdpclient"
	"example.com/glass/browser/internal/injected"
	"example.com/glass/internal/base/remedy"
)

// Evaluate runs code in the main world and returns its value as JSON, or nil for undefined.
func (t *Tab) Evaluate(ctx context.Context, code string) (json.RawMessage, error) {
	const objectGroup = "evaluate"
	defer t.Send(runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: objectGroup})
	evaluate := func(code string) (runtime.EvaluateResult, error) {
		return cdp.Call(ctx, t.session, runtime.Evaluate, runtime.EvaluateParams{
			Expression: code, ObjectGroup: objectGroup, ReplMode: new(true), AwaitPromise: new(true), UserGesture: new(true),
		})
	}
	reply, err := evaluate(code)
	if err == nil && reply.ExceptionDetails != nil && strings.HasPrefix(formatException(reply.ExceptionDetails), "SyntaxError: Illegal return") {
		reply, err = evaluate("async () => {" + code + "\n}")
	}
	if err == nil && reply.ExceptionDetails == nil && reply.Result.ObjectID != "" && reply.Result.Type != "symbol" {
		source, _ := injected.SerializeValueScript().MarshalText()
		params := runtime.CallFunctionOnParams{FunctionDeclaration: string(source), ObjectID: reply.Result.ObjectID, AwaitPromise: new(true), ReturnByValue: new(true)}
		reply = runtime.EvaluateResult{}
		err = t.session.Call(ctx, runtime.CommandCallFunctionOn, params, &reply)
	}
	switch {
	case cdpclient.IsProtocolError(err):
		return nil, fmt.Errorf("the script gave no result, perhaps because it left the page (%w)", err)
	case err != nil:
		return nil, err
	case reply.ExceptionDetails != nil:
		return nil, remedy.NewError(remedy.ScriptError, "the script threw "+formatException(reply.ExceptionDetails))
	case reply.Result.Type == "undefined":
		return nil, nil
	case len(reply.Result.Value) == 0:
		return json.Marshal(formatObject(reply.Result))
	}
	return reply.Result.Value, nil
}
