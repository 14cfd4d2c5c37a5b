package capability_test

import (
	"context"
	"testing"

	"example.com/glass/capability"
	"example.com/glass/preset"
)

func TestStrictPresetsAllowAClientOnlyListedMethods(t *testing.T) {
	approveAll := capability.AskerFunc(func(context.Context, capability.Question) (capability.Answer, error) {
		return capability.Answer{Allow: true}, nil
	})
	evaluateOnly, _ := preset.Hardened.Allowing(capability.Evaluate)
	overridden := preset.Hardened
	for _, c := range capability.All() {
		overridden, _ = overridden.Allowing(c)
	}
	isAllowed := func(policy preset.Preset, method, params string) bool {
		message := capability.Message{Method: method, Params: capability.ClientParams(params)}
		return capability.NewGate(capability.Config{Policy: policy, Asker: approveAll}).RequireMethod(t.Context(), message) == nil
	}
	for _, method := range append(listProtocolMethods(t), "Target.sendMessageToTarget", "Future.method", "") {
		required, isListed := capability.ListedClientMethods()[method]
		if isAllowed(preset.Hardened, method, "{}") || isAllowed(overridden, method, "{}") != isListed || isAllowed(evaluateOnly, method, "{}") != (required == capability.Evaluate) {
			t.Errorf("%s, which requires %q, has an unexpected verdict", method, required)
		}
	}
	for _, c := range [][2]string{
		{"Fetch.continueRequest", `{"method":"POST"}`}, {"Fetch.continueRequest", `{"postData":""}`}, {"Fetch.continueRequest", `{"url":"","url":"x"}`},
		{"Input.dispatchDragEvent", `{"data":{"files":["a"]}}`}, {"Target.createBrowserContext", `{"originsWithUniversalNetworkAccess":[]}`},
	} {
		if isAllowed(evaluateOnly, c[0], c[1]) {
			t.Errorf("%s %s requires only evaluate", c[0], c[1])
		}
	}
}
