package redact

import (
	"encoding/base64"
	"encoding/json/v2"
	"errors"
	"fmt"
	"html"
	"log/slog"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEveryEscapedFormIsMasked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[a-z]{3}[ -~ą漢😀]{1,20}[0-9]{3}`).Draw(t, "value")
		redactor := new(Redactor)
		redactor.AddSecret(value, "X")
		quoted, _ := json.Marshal(value)
		for _, form := range []string{
			value, strings.ToUpper(value), url.QueryEscape(value), url.PathEscape(value), url.QueryEscape(url.PathEscape(value)),
			html.EscapeString(value), string(quoted[1 : len(quoted)-1]), base64.StdEncoding.EncodeToString([]byte(value)),
		} {
			if actual := redactor.Redact("« " + form + " »"); actual != "« [secret X] »" {
				t.Fatalf("%q became %q", form, actual)
			}
		}
	})
}

func newRedactor(sensitiveValues ...string) *Redactor {
	redactor := new(Redactor)
	for _, value := range sensitiveValues {
		redactor.AddSensitiveValue(value)
	}
	return redactor
}

func TestEveryBase64AlignmentIsMasked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[!-~]{12,30}`).Draw(t, "value")
		prefix := rapid.StringMatching(`[a-z:]{0,5}`).Draw(t, "prefix")
		for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding} {
			encoded := encoding.EncodeToString([]byte(prefix + value + "&x"))
			if actual := newRedactor(value).Redact(url.QueryEscape(encoded)); !strings.Contains(actual, "[secret typed]") || strings.Contains(actual, encoded[8:16]) {
				t.Fatalf("%q became %q", encoded, actual)
			}
		}
	})
}

func TestShortAndReformattedValues(t *testing.T) {
	redactor := newRedactor("127", "42", "4111 1111 1111 1112", "secret", "café-noir")
	for text, expected := range map[string]string{
		"http://127.0.0.1/pay?cvc=127&month=42":   "http://127.0.0.1/pay?cvc=#&month=#",
		"receipt-127.pdf card_42.txt":             "receipt-#.pdf card_#.txt",
		`{"cvc":"127"} next=%3Fcvc%3D127`:         `{"cvc":"#"} next=%3Fcvc%3D#`,
		"42 items, [e127], 1270 and 3.127":        "42 items, [e127], 1270 and 3.127",
		"4111111111111112 or 4111-1111-1111-1112": "# or #",
		"a secret, caf%E9-noir":                   "a #, #",
	} {
		expected = strings.ReplaceAll(expected, "#", "[secret typed]")
		if actual := redactor.Redact(text); actual != expected || redactor.Redact(actual) != actual {
			t.Errorf("Redact(%q) = %q, expected %q after one pass and after two", text, actual, expected)
		}
	}
}

func TestSensitiveValueCannotProbeSecret(t *testing.T) {
	for _, guess := range []string{"key=t", "key=x", "tulip", "orbit."} {
		redactor := newRedactor(guess)
		redactor.AddSecret("tulip-granite-orbit", "KEY")
		if actual := redactor.Redact("key=tulip-granite-orbit."); actual != "key=[secret KEY]." {
			t.Errorf("with the sensitive value %q, Redact returned %q", guess, actual)
		}
		if redactor.FindSecrets("/tulip-granite-orbi") != nil {
			t.Error("FindSecrets matched a part of the secret")
		}
	}
}

func TestRecordKeepsRoute(t *testing.T) {
	redactor := newRedactor("admin/users/42", "delete", "a.test", "Hunter2!")
	const address = "https://a.test/admin/users/42/delete/"
	if actual, expected := redactor.RedactRecord(address+"Hunter2!?pw=delete"), address+"[secret typed]?pw=[secret typed]"; actual != expected {
		t.Errorf("RedactRecord returned %q, expected %q", actual, expected)
	}
}

func TestManyValuesUnmaskNothing(t *testing.T) {
	redactor := newRedactor("first-password")
	for i := range 5000 {
		redactor.AddSensitiveValue(fmt.Sprintf("decoy-value-%d", i))
	}
	redactor.AddSensitiveValue("last-password")
	if actual := redactor.Redact("first-password, last-password, text"); actual != "[secret typed], [secret typed], text" {
		t.Errorf("Redact returned %q", actual)
	}
	redactor.AddSensitiveValue(strings.Repeat("x", maxSensitiveSize+1))
	redactor.AddSensitiveValue("dropped-password")
	if actual := redactor.Redact("dropped-password"); !redactor.IsFull() || actual != overflowMarker {
		t.Errorf("past the limit, Redact returned %q", actual)
	}
}

func TestLongValueIsMaskedWhole(t *testing.T) {
	var value strings.Builder
	for i := range 300 {
		fmt.Fprint(&value, "é", i)
	}
	if actual := newRedactor(value.String()).Redact("key=" + value.String() + "&a"); actual != "key=[secret typed]&a" {
		t.Errorf("Redact returned %q", actual)
	}
}

func TestLogHandlerRedacts(t *testing.T) {
	var output strings.Builder
	logger := slog.New(newRedactor("hunter2").NewLogHandler(slog.NewTextHandler(&output, nil)))
	logger.With("a", "hunter2").WithGroup("g").Info("hunter2", "b", errors.New("hunter2"), slog.Group("c", "d", []byte("hunter2")))
	if actual := output.String(); strings.Contains(actual, "hunter2") || strings.Count(actual, "[secret typed]") != 4 {
		t.Errorf("the log is %q", actual)
	}
}

func BenchmarkRedact(b *testing.B) {
	text := strings.Repeat("The quick brown fox [jumps](e12) over 13 dogs &amp; cats. ", 1<<14)
	for _, valueCount := range []int{1, 10000} {
		redactor := newRedactor()
		for i := range valueCount {
			redactor.AddSensitiveValue(fmt.Sprintf("%x-password", i*7919))
		}
		b.Run(fmt.Sprint(valueCount), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				redactor.Redact(text)
			}
		})
	}
}
