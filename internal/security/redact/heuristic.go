package redact

import "strings"

// The markers that replace masked text.
const (
	jwtMarker   = "[masked JWT]"
	hexMarker   = "[masked hex]"
	tokenMarker = "[masked token]"
	cardMarker  = "[masked card]"
)

const (
	minHexLength    = 32
	minRandomLength = 24
	minKeyLength    = 16 // after a well-known prefix
)

// maskTokens replaces JWTs, long hex, token-like strings and card numbers with
// visible markers. URLs are unchanged. Its time is linear in the text.
func maskTokens(text string) string {
	var masked strings.Builder
	copied := 0
	for i := 0; i < len(text); {
		if !isAlphanumeric(text[i]) {
			i++
			continue
		}
		length, marker := classifyToken(text[i:], i > 0 && text[i-1] == '.' && i > 1 && isDigit(text[i-2]))
		if marker != "" {
			masked.WriteString(text[copied:i])
			masked.WriteString(marker)
			copied = i + length
		}
		i += length
	}
	if copied == 0 {
		return text
	}
	return masked.String() + text[copied:]
}

// classifyToken returns the length of the token at the start of text, and its marker if it must be masked.
func classifyToken(text string, fraction bool) (length int, marker string) {
	if n := measureURL(text); n > 0 {
		return n, ""
	}
	if n := measureJWT(text); n > 0 {
		return n, jwtMarker
	}
	if n := measureCard(text); n > 0 && !fraction {
		return n, cardMarker
	}
	// Tokens hold dashes and slashes, but so do labels and paths, so the widest character class is tried first.
	for _, inWord := range [...]func(byte) bool{isBase64, isBase64URL, isAlphanumeric} {
		length = countPrefix(text[:min(len(text), maxLookahead)], inWord)
		if length < minKeyLength {
			break
		}
		switch word := text[:length]; {
		case isUUID(word):
			return length, ""
		case isHex(word):
			return countPrefix(text, isAlphanumeric), hexMarker
		case hasKeyPrefix(word) || isRandom(word):
			length = countPrefix(text, inWord)
			return length + countPrefix(text[length:], func(c byte) bool { return c == '=' }), tokenMarker
		}
	}
	return countPrefix(text, isAlphanumeric), ""
}

// maxLookahead bounds the lookahead from each word, which keeps the scan linear.
const maxLookahead = 128

func measureURL(text string) int {
	scheme := countPrefix(text[:min(len(text), 6)], isLetter)
	if !strings.HasPrefix(text[scheme:], "://") {
		return 0
	}
	switch strings.ToLower(text[:scheme]) {
	case "http", "https", "ws", "wss", "ftp", "file":
		return countPrefix(text, func(c byte) bool { return c > ' ' && !strings.ContainsRune("\"<>\\`", rune(c)) })
	}
	return 0
}

func measureJWT(text string) int {
	if !strings.HasPrefix(text, "eyJ") {
		return 0
	}
	length, parts := countPrefix(text[:min(len(text), 4*maxLookahead)], isBase64URL), 1
	for length+1 < len(text) && text[length] == '.' && (isBase64URL(text[length+1]) || text[length+1] == '.') {
		length, parts = length+1+countPrefix(text[length+1:], isBase64URL), parts+1
	}
	if parts < 2 || length < minRandomLength {
		return 0
	}
	return length
}

// measureCard finds 13 to 19 digits, whole or grouped as on a card, that pass the Luhn check.
func measureCard(text string) (length int) {
	if text[0] < '2' || text[0] > '6' {
		return 0
	}
	var buffer [19]byte
	digits := buffer[:0]
	for i := 0; ; {
		group := countPrefix(text[i:min(len(text), i+len(buffer)+1)], isDigit)
		if group < 3 || len(digits)+group > len(buffer) || (i == 0 && group != 4 && group < 13) {
			return length
		}
		digits, i = append(digits, text[i:i+group]...), i+group
		if length == 0 && isCard(digits) && (i == len(text) || !isLetter(text[i])) {
			length = i
		}
		switch {
		case strings.HasPrefix(text[i:], "\u00a0"):
			i += len("\u00a0")
		case i < len(text) && (text[i] == ' ' || text[i] == '-'):
			i++
		default:
			return length
		}
	}
}

func isCard(digits []byte) bool {
	// Only Visa has issued 13 digits; other such numbers are mostly barcodes.
	if len(digits) < 13 || (len(digits) == 13 && digits[0] != '4') {
		return false
	}
	sum := 0
	for i := range digits {
		digit := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2%10 + digit/5
		}
		sum += digit
	}
	return sum%10 == 0
}

func isHex(word string) bool {
	word = strings.TrimPrefix(word, "0x")
	return len(word) >= minHexLength && countPrefix(word, isHexDigit) == len(word) && countPrefix(word, isDigit) < len(word)
}

func isUUID(word string) bool {
	return len(word) == 36 && strings.Count(word, "-") == 4 && word[8] == '-' &&
		countPrefix(word, func(c byte) bool { return c == '-' || isHexDigit(c) }) == len(word)
}

// hasKeyPrefix recognises the keys of services that mark them for scanners.
func hasKeyPrefix(word string) bool {
	for _, prefix := range [...]string{
		"sk_live_", "sk_test_", "rk_live_", "whsec_", "ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-",
		"xoxb-", "xoxp-", "xoxa-", "AKIA", "ASIA", "AIza", "npm_", "hf_", "sk-",
	} {
		if rest, ok := strings.CutPrefix(word, prefix); ok && len(rest) >= minKeyLength {
			// Names such as npm_config_registry share the short prefixes.
			return len(prefix) > 4 || strings.Trim(rest, "abcdefghijklmnopqrstuvwxyz_-/") != ""
		}
	}
	return false
}

// isRandom distinguishes generated text from identifiers by its rate of transitions between digits, lowercase and uppercase.
func isRandom(word string) bool {
	if len(word) < minRandomLength {
		return false
	}
	transitions, separators, digits := 0, 0, 0
	for i := 1; i < len(word); i++ {
		switch a, b := word[i-1], word[i]; {
		case !isAlphanumeric(b):
			separators++
		case !isAlphanumeric(a):
		case isDigit(a) != isDigit(b):
			transitions, digits = transitions+1, digits+1
		case a >= 'a' && b <= 'Z' && !isDigit(b):
			transitions++
		}
	}
	minPercent := 22 // CamelCase reaches about 18
	if digits == 0 {
		minPercent = 25
	}
	return separators*6 < len(word) && transitions*100 >= minPercent*len(word)
}

// countPrefix counts the bytes at the start of text that are in a class.
func countPrefix(text string, in func(byte) bool) int {
	for i := range len(text) {
		if !in(text[i]) {
			return i
		}
	}
	return len(text)
}

func isDigit(c byte) bool        { return c >= '0' && c <= '9' }
func isLetter(c byte) bool       { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isHexDigit(c byte) bool     { return isDigit(c) || (c|0x20 >= 'a' && c|0x20 <= 'f') }
func isAlphanumeric(c byte) bool { return isDigit(c) || isLetter(c) }
func isBase64URL(c byte) bool    { return isAlphanumeric(c) || c == '-' || c == '_' }
func isBase64(c byte) bool       { return isBase64URL(c) || c == '+' || c == '/' }

// HasToken reports whether text contains a JWT, long hex, a token-like string or a card number.
func HasToken(text string) bool { return maskTokens(text) != text }
