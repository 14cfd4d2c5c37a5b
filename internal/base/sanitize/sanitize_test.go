package sanitize

import "testing"

func TestSanitizers(t *testing.T) {
	for _, c := range []struct{ actual, expected string }{
		{Text("a\x1b[2Jb\u009bc"), "a\ufffd[2Jb\ufffdc"},
		{Text("a\u202eb\u2066c\U000e0041"), "abc"},
		{Text("a\r\n\tb\u2028c"), "a\n\tb c"},
		{Text("ą 漢 👩‍💻"), "ą 漢 👩‍💻"},
		{Line(" a\n\n b "), "a b"},
		{Truncate("ąbcd", 3), "ąbc…"},
		{Truncate("ąbc", 3), "ąbc"},
		{ShellQuote("example.com:80"), "example.com:80"},
		{ShellQuote("it's $(x)"), `'it'\''s $(x)'`},
		{ShellQuote(""), "''"},
	} {
		if c.actual != c.expected {
			t.Errorf("actual %q, expected %q", c.actual, c.expected)
		}
	}
}
