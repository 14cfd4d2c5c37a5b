package secret

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/glass/internal/security/redact"
)

// rfcKey is the SHA-1 key of RFC 6238, appendix B.
const rfcKey = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"

func TestTOTPCodesMatchRFC6238(t *testing.T) {
	for text, expected := range map[string]string{
		rfcKey: "287082",
		"gezd gnbv gy3t qojq gezd gnbv gy3t qojq\n":                                                  "287082",
		"otpauth://totp/Example:ada?digits=8&secret=" + rfcKey:                                       "94287082",
		"otpauth://totp/ada?digits=8&algorithm=SHA256&secret=" + rfcKey + "GEZDGNBVGY3TQOJQGEZA====": "46119246",
	} {
		key, err := parseTOTPKey(text)
		if actual, _ := key.generateCode(time.Unix(59, 0)); err != nil || actual != expected {
			t.Errorf("%q: got %s, %v; expected %s", text, actual, err, expected)
		}
	}
	for _, text := range []string{
		"123456", "password", rfcKey + "!", "otpauth://hotp/a?secret=" + rfcKey, "otpauth://totp/a", "otpauth://totp/a?period=0&secret=" + rfcKey,
		"otpauth://totp/a?algorithm=SHA3&secret=" + rfcKey, "otpauth://totp/a?digits=99&secret=" + rfcKey,
	} {
		if _, err := parseTOTPKey(text); err == nil || strings.Contains(err.Error(), rfcKey) {
			t.Errorf("%q: got the error %v", text, err)
		}
	}
}

func TestTOTPCodeIsFreshMaskedAndBound(t *testing.T) {
	t.Setenv("KEY", "otpauth://totp/ada?secret="+rfcKey)
	synctest.Test(t, func(t *testing.T) {
		redactor := new(redact.Redactor)
		vault, err := Open([]string{"KEY@https://a.test"}, redactor)
		if err != nil {
			t.Fatal(err)
		}
		time.Sleep(27 * time.Second) // The fake clock starts at a multiple of the period.
		getCode, err := vault.PrepareTOTP(t.Context(), "KEY")
		if err != nil || time.Now().Unix()%30 != 0 {
			t.Fatalf("returned at %s with %v, expected the start of the next period", time.Now(), err)
		}
		if _, err := getCode("https://b.test"); err == nil {
			t.Error("another origin got a code")
		}
		code, err := getCode("https://a.test")
		if masked := redactor.Redact(code + " and " + rfcKey); err != nil || masked != "[secret KEY] and [secret KEY]" {
			t.Errorf("got %q, %v", masked, err)
		}
		if vault.CheckRequest("https://b.test", []byte("code="+code)) == nil || vault.CheckRequest("https://a.test", []byte(code)) != nil {
			t.Error("the code is not bound to the secret's origin")
		}
	})
}
