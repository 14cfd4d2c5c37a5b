package extract

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

var (
	numericDatePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d{1,4})(?:[/.-]|[年년]) ?(\d{1,2})(?:[/.-]|[月월]) ?(\d{1,4})[日일.]?`)
	})
	// dateFillerPattern matches the parts of a date that carry no information, in upper case.
	dateFillerPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*\.?|(\d)(?:ST|ND|RD|TH)\b|\b(?:AT|OF)\b|([A-Z]{3})\.|,( |$)`)
	})
	timePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[T ](\d{1,2}):(\d\d)(?::(\d\d)(\.\d+)?)? ?(?:([AP])\.?M\.?)? ?(Z|UTC?|GMT)?(?:([+-]\d\d):?(\d\d)?)?$`)
	})
)

// parseDate converts a date to ISO 8601. The result has a time, and an offset, only if text has.
// order is "dmy", "mdy", "ymd", or empty if a numeric date must have only one reading.
func parseDate(text, order string) (string, error) {
	text = collapseSpace(dateFillerPattern().ReplaceAllString(strings.ToUpper(collapseSpace(text)), "$1$2 "))
	clock := ""
	if match := timePattern().FindStringSubmatch(text); match != nil {
		var err error
		if clock, err = formatClock(match); err != nil {
			return "", err
		}
		text = strings.TrimSpace(strings.TrimSuffix(text, match[0]))
	}
	if match := numericDatePattern().FindStringSubmatch(text); match != nil && match[0] == text {
		date, err := parseNumericDate(match[1:], order)
		return date + clock, err
	}
	text = strings.NewReplacer("SEPT ", "SEP ", "-", " ", ". ", " ").Replace(text)
	for _, layout := range []string{"Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006", "2006 Jan 2", "2006 January 2"} {
		if date, err := time.Parse(layout, text); err == nil {
			return date.Format(time.DateOnly) + clock, nil
		}
	}
	return "", errors.New("it is not a whole date in digits or English, with at most a time and a UTC offset; select one with regex:PATTERN, or read @datetime")
}

// formatClock converts a match of timePattern.
func formatClock(match []string) (string, error) {
	number := func(index int) int {
		n, _ := strconv.Atoi(match[index]) // An absent part is 0.
		return n
	}
	hour, meridiem := number(1), match[5]
	if hour > 23 || number(2) > 59 || number(3) > 60 || meridiem != "" && (hour < 1 || hour > 12) || max(number(7), -number(7)) > 23 || number(8) > 59 {
		return "", errors.New("its time is out of range")
	}
	if meridiem != "" {
		hour %= 12
	}
	if meridiem == "P" {
		hour += 12
	}
	clock := fmt.Sprintf("T%02d:%02d:%02d%s", hour, number(2), number(3), match[4])
	if match[7] != "" {
		return fmt.Sprintf("%s%s:%02d", clock, match[7], number(8)), nil
	} else if match[6] != "" {
		return clock + "Z", nil
	}
	return clock, nil
}

func parseNumericDate(parts []string, order string) (string, error) {
	first, _ := strconv.Atoi(parts[0]) // Both are digits.
	second, _ := strconv.Atoi(parts[1])
	switch {
	case len(parts[0]) == 4:
		order = "ymd"
	case order != "":
	case len(parts[2]) == 4 && (first > 12 || first == second):
		order = "dmy"
	case len(parts[2]) == 4 && second > 12:
		order = "mdy"
	default:
		return "", errors.New("it is ambiguous; name the order, as in date:dmy or date:mdy")
	}
	year, month, day := parts[strings.Index(order, "y")], parts[strings.Index(order, "m")], parts[strings.Index(order, "d")]
	layout := "2006-1-2"
	if len(year) == 2 {
		layout = "06-1-2"
	}
	date, err := time.Parse(layout, year+"-"+month+"-"+day)
	if err != nil {
		return "", fmt.Errorf("it is not a valid date in the order %s", order)
	}
	return date.Format(time.DateOnly), nil
}
