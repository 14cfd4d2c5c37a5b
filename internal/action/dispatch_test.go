package action

import (
	"encoding/json/v2"
	"strings"
	"testing"

	"example.com/glass/capability"
	"example.com/glass/internal/app"
	"example.com/glass/internal/base/cdptest"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/internal/security/policy"
	"example.com/glass/internal/security/redact"
)

// newTestRunner returns a runner that attaches to a fake Chrome, with the secret KEY declared.
func newTestRunner(t *testing.T, flags policy.Flags) (*Runner, *cdptest.Chrome) {
	t.Setenv("GLASS_HOME", t.TempDir())
	t.Setenv("KEY", "tulip-granite")
	chrome, dir := cdptest.Start(t), t.TempDir()
	chrome.Handle("Browser.getVersion", func(cdptest.Command) string { return `{"product":"Chrome/156.0.0.0"}` })
	p, err := policy.Load(flags, dir)
	if err != nil {
		t.Fatal(err)
	}
	runtime, err := app.New(app.Config{Policy: p, Dir: dir, Secrets: []string{"KEY@http://127.0.0.1:1"}}, new(redact.Redactor))
	if err != nil {
		t.Fatal(err)
	}
	runtime.Gate = capability.NewGate(capability.Config{Policy: p})
	runner, err := NewRunner(Config{Runtime: runtime, Settings: Settings{Attach: true, Endpoint: chrome.Endpoint}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(runner.Close)
	return runner, chrome
}

func TestRefusedCallDoesNotReachChrome(t *testing.T) {
	runner, chrome := newTestRunner(t, policy.Flags{ReadOnly: true})
	runner.AddSensitiveValue("admin/users/42")
	for encoded, expectedReason := range map[string]string{
		`{"action":"clik"}`:                       remedy.InvalidUsage,
		`{"action":"navigate","input":{"url":1}}`: remedy.InvalidUsage,
		`{"action":"evaluate","input":{"code":"1"},"url":"http://127.0.0.1:1/"}`:              remedy.CapabilityDenied,
		`{"action":"navigate","input":{"url":"http://127.0.0.1:1/admin/users/42"}}`:           remedy.SecretBlocked,
		`{"action":"tabs","input":{"do":"open","tab":"http://127.0.0.1:1/%61dmin/users/42"}}`: remedy.SecretBlocked,
		`{"action":"text","url":"http://127.0.0.1:1/?q=TULIP-granite"}`:                       remedy.SecretBlocked,
	} {
		var call Call
		if err := json.Unmarshal([]byte(encoded), &call); err != nil {
			t.Fatal(err)
		}
		_, err := runner.Do(t.Context(), call)
		if err == nil || ClassifyError(err).Reason != expectedReason || strings.Contains(err.Error(), "granite") {
			t.Errorf("%s returned %#v, expected the reason %s", encoded, err, expectedReason)
		}
	}
	if commands := chrome.Commands("Target.setAutoAttach"); len(commands) > 0 {
		t.Errorf("Chrome received %v", commands)
	}
}

func TestResultAndNoticesAreRedacted(t *testing.T) {
	runner, chrome := newTestRunner(t, policy.Flags{})
	chrome.Handle("Page.getLayoutMetrics", func(cdptest.Command) string { return `{"text":"tulip-granite"}` })
	if _, err := runner.Browser(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := runner.currentTab().CDP(t.Context(), "Page.navigate", []byte(`{"url":"http://127.0.0.1:1/"}`)); err != nil {
		t.Fatal(err)
	}
	for _, isJSON := range []bool{false, true} {
		runner.Warn("saw tulip-granite")
		result, err := runner.Do(t.Context(), Call{Action: "cdp", Input: []byte(`{"method":"Page.getLayoutMetrics"}`), JSON: isJSON})
		if err != nil || result.Text+string(result.Data) != `{"text":"[secret KEY]"}` || result.Notices[0].Text != "saw [secret KEY]" {
			t.Errorf("with JSON %t, Do returned %+v and %v", isJSON, result, err)
		}
	}
}
