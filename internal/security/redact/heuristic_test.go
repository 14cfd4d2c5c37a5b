package redact

import (
	"encoding/base64"
	"math/rand/v2"
	"strings"
	"testing"
)

var maskedTexts = map[string]string{
	"token eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl.":     "token [masked JWT].",
	"eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0. unsigned":                "[masked JWT]. unsigned",
	"sum=9e107d9d372bb6826bd81d3542a419d6;":                        "sum=[masked hex];",
	"0x52908400098527886E0F7030069857D2E4169EE7":                   "[masked hex]",
	"sk_" + "live_aaaaaaaaaaaaaaaaaaaaaaaa":                        "[masked token]",
	"key: AKIA" + "IOSFODNN7EXAMPLE":                               "key: [masked token]",
	"wJalrXUtnFEMI/K7MDENG/bPxRfiCYz4Qm8Lk2Vx9T==":                 "[masked token]",
	"4111 1111 1111 1111, 4111-1111-1111-1111 or 4111111111111111": "[masked card], [masked card] or [masked card]",
	"3782 822463 10005":                                            "[masked card]",
	"4111\u00a01111\u00a01111\u00a01111":                           "[masked card]",
	"order 2024 4111 1111 1111 1111 123":                           "order 2024 [masked card] 123",
	"card-4111111111111111":                                        "card-[masked card]",
	`<a href="https://a.test/">4111111111111111</a>`:               `<a href="https://a.test/">[masked card]</a>`,
}

var unchangedTexts = []string{
	"https://a.test/9e107d9d372bb6826bd81d3542a419d6?t=eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln",
	"ISBN 978-0-306-40615-7 and 9780306406157",
	"4111 1111 1111 1112",
	"0.4111111111111111",
	"123e4567-e89b-12d3-a456-426614174000",
	"AbstractSingletonProxyFactoryBean getElementsByTagNameNS2",
	"Donaudampfschifffahrtsgesellschaftskapitän",
	"how-to-install-python-3-on-ubuntu-22-04-lts",
	"npm_config_registry_address docs/api/v2/reference/index",
	"314159265358979323846264338327950288419716",
	`button "Continue" [e3]`,
}

func TestMaskTokens(t *testing.T) {
	for text, expected := range maskedTexts {
		if actual := maskTokens(text); actual != expected {
			t.Errorf("maskTokens(%q) = %q, expected %q", text, actual, expected)
		}
	}
	for _, text := range unchangedTexts {
		if actual := maskTokens(text); actual != text {
			t.Errorf("maskTokens(%q) = %q, expected no change", text, actual)
		}
	}
}

func TestRandomTokensAreMasked(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	const sampleCount = 2000
	missed := 0
	for range sampleCount {
		key := make([]byte, 32)
		_, _ = random.Read(key)
		if !strings.Contains(maskTokens(base64.RawURLEncoding.EncodeToString(key)), "[masked") {
			missed++
		}
	}
	if missed*100 > sampleCount*2 {
		t.Errorf("missed %d of %d random 256-bit tokens", missed, sampleCount)
	}
	t.Logf("missed %d of %d", missed, sampleCount)
}

func FuzzMaskTokens(f *testing.F) {
	for text := range maskedTexts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if actual := maskTokens(text); actual != text && !strings.Contains(actual, "[masked ") {
			t.Errorf("maskTokens(%q) = %q: changed without a marker", text, actual)
		}
	})
}

func BenchmarkMaskTokens(b *testing.B) {
	for name, unit := range map[string]string{"prose": "The quick brown fox [jumps](e12) over 13 dogs. ", "dashes": "a-", "digits": "4111 ", "jwt": "eyJ-"} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				maskTokens(text)
			}
		})
	}
}
