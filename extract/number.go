package extract

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

var (
	numberPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+(?:[.,'’^ ]\d+)*`) })
	// signPattern matches a minus sign before a number and its currency, but not the hyphen in SKU-12 or "Tea - 5".
	signPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[-−–] ?(?:[A-Z]{0,3}\p{Sc}?) ?$|(?:^|[^\pL])[-−–](?:[A-Z]{0,2}\p{Sc} ?)?$`)
	})
	magnitudePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[mb]| ?(?:[kKMB]|(?i:bn|mn|mio|mrd|thousands?|[mb]illions?|trillions?|lakhs?|crores?)))(?:$|[^\pL²³0-9])|^ ?[千万萬億亿만]`)
	})
	groupedDigitsPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\d+$|^[1-9]\d{0,2}(?:(?:_\d{3})*|(?:_\d\d)*)_\d{3}$`)
	})
)

// parseNumber converts the one number in text to JSON, with its digits unchanged. Words and symbols around
// it are ignored, unless they change its value. An empty decimalSeparator is inferred if only one can be right.
func parseNumber(text, decimalSeparator string) (string, error) {
	text = collapseSpace(text)
	found := numberPattern().FindAllStringIndex(text, 2)
	if len(found) == 0 {
		return "", errors.New("it has no number")
	}
	prefix, digits, suffix := text[:found[0][0]], text[found[0][0]:found[0][1]], text[found[0][1]:]
	isNumeral := func(r rune) bool { return unicode.IsNumber(r) && r != '²' && r != '³' }
	switch {
	case len(found) > 1 || strings.ContainsFunc(prefix+suffix, isNumeral) || strings.IndexFunc(suffix, unicode.IsNumber) == 0:
		return "", errors.New("it has more than one number; select one with regex:PATTERN")
	case magnitudePattern().MatchString(suffix):
		return "", errors.New("its suffix may be a multiplier; select the digits with regex:PATTERN")
	case suffix == "-", strings.HasPrefix(prefix, "(") && suffix == ")" && (prefix != "(" || strings.ContainsAny(digits, ".,")):
		return "", errors.New("it may be a negative amount in accounting notation; select the digits with regex:PATTERN")
	}
	// ".5" is a fraction, and "Rs.500" is not.
	if rest, found := strings.CutSuffix(prefix, cmp.Or(decimalSeparator, ".")); found && strings.TrimRightFunc(rest, unicode.IsLetter) == rest {
		prefix, digits = rest, "0"+prefix[len(rest):]+digits
	}
	if decimalSeparator == "" {
		var err error
		if decimalSeparator, err = inferDecimalSeparator(digits); err != nil {
			return "", err
		}
	}
	whole, fraction, hasFraction := strings.Cut(digits, decimalSeparator)
	groupSeparator := strings.TrimLeft(whole, "0123456789")
	if groupSeparator != "" && groupSeparator[0] != '^' {
		whole = strings.ReplaceAll(whole, string([]rune(groupSeparator)[0]), "_")
	}
	if !groupedDigitsPattern().MatchString(whole) || strings.Trim(fraction, "0123456789") != "" {
		return "", errors.New("its separators do not form one number")
	}
	number := cmp.Or(strings.TrimLeft(strings.ReplaceAll(whole, "_", ""), "0"), "0")
	if hasFraction {
		number += "." + fraction
	}
	if signPattern().MatchString(prefix) {
		number = "-" + number
	}
	return number, nil
}

func inferDecimalSeparator(digits string) (string, error) {
	if strings.Contains(digits, "^") {
		return "", errors.New(`it has a superscript; if that is the fraction, write number:^`)
	}
	index := strings.LastIndexAny(digits, ".,")
	if index < 0 {
		return ".", nil
	}
	last, whole := digits[index:index+1], digits[:index]
	switch {
	case strings.Contains(whole, last): // A separator that repeats is the one for groups.
		return strings.Trim(".,", last), nil
	case len(digits)-index == len(".000") && len(whole) <= 3 && whole[0] != '0':
		return "", errors.New(`it is ambiguous; name the decimal separator, as in "number:." or "number:,"`)
	}
	return last, nil
}
