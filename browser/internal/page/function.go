package page

import (
	"context"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"fmt"

	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"example.com/glass/browser/internal/injected"
	"example.com/glass/capability"
)

// Call runs the page function f in the document. The argument is data, never code.
func (d *Document) Call[In, Out any](ctx context.Context, f injected.Function[In, Out], in In) (Out, error) {
	return d.CallWithObject(ctx, f, in)
}

// CallWithObject is Call with remote objects as further arguments. An empty ID is passed as undefined.
func (d *Document) CallWithObject[In, Out any](ctx context.Context, f injected.Function[In, Out], in In, objects ...runtime.RemoteObjectID) (out Out, err error) {
	result, err := d.invoke(ctx, f, in, objects, capability.ScriptCall{ReturnByValue: true})
	if err == nil && len(result.Value) > 0 {
		err = jsonv2.Unmarshal(result.Value, &out, chromedp.DefaultUnmarshalOptions)
	}
	return out, err
}

// callForHandle is Call for a function that returns a node. It returns "" for null.
func (d *Document) callForHandle[In, Out any](ctx context.Context, f injected.Function[In, Out], in In) (runtime.RemoteObjectID, error) {
	result, err := d.invoke(ctx, f, in, nil, capability.ScriptCall{})
	return result.ObjectID, err
}

// invoke completes and sends call, which sets the form of the result.
func (d *Document) invoke[In, Out any](ctx context.Context, f injected.Function[In, Out], in In, objects []runtime.RemoteObjectID, call capability.ScriptCall) (runtime.RemoteObject, error) {
	argument, err := jsonv2.Marshal(in, chromedp.DefaultMarshalOptions)
	if err != nil {
		return runtime.RemoteObject{}, err
	}
	arguments := []*runtime.CallArgument{{Value: jsontext.Value(`"` + f + `"`)}, {Value: argument}}
	for _, object := range objects {
		arguments = append(arguments, &runtime.CallArgument{ObjectID: object})
	}
	call.Script, call.Context, call.Arguments, call.AwaitPromise = injected.CallScript(), d.uniqueContextID, arguments, true
	return d.Tab().Run(ctx, func(ctx context.Context) (runtime.RemoteObject, error) {
		var reply runtime.CallFunctionOnResult
		err := d.session.Call(ctx, runtime.CommandCallFunctionOn, call, &reply)
		if err == nil && reply.ExceptionDetails != nil && formatObject(reply.ExceptionDetails.Exception) == "no library" {
			d.LoadLibrary()
			reply = runtime.CallFunctionOnResult{}
			err = d.session.Call(ctx, runtime.CommandCallFunctionOn, call, &reply)
		}
		switch {
		case err != nil:
			return runtime.RemoteObject{}, d.classifyError(err)
		case reply.ExceptionDetails != nil:
			return runtime.RemoteObject{}, fmt.Errorf("injected function %s failed: %s", f, formatException(reply.ExceptionDetails))
		}
		return *reply.Result, nil
	})
}

// LoadScript runs a script in the isolated world. It does not wait: Chrome runs it before the next call.
func (d *Document) LoadScript(script capability.Script) {
	d.session.SendRaw(d.Tab().manager.lifetimeCtx, runtime.CommandEvaluate, capability.ScriptLoad{Script: script, Context: d.uniqueContextID})
}

// LoadLibrary sends the injected library to the document, once.
func (d *Document) LoadLibrary() {
	d.installLibrary.Do(func() { d.LoadScript(injected.LibraryScript()) })
	d.Tab().ensureLibraryPreloaded()
}

// AddInitScript runs a script in the isolated world of each later document. Out-of-process frames do not get it.
func (t *Tab) AddInitScript(script capability.Script) {
	t.session.SendRaw(t.manager.lifetimeCtx, cdppage.CommandAddScriptToEvaluateOnNewDocument, capability.ScriptOnStart{Script: script, WorldName: worldName})
}

func (t *Tab) ensureLibraryPreloaded() {
	t.preloadLibrary.Do(func() { t.AddInitScript(injected.LibraryScript()) })
}
