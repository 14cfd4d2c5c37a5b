package crawl

import (
	"testing"
	"time"
)

func TestMatchesLastmod(t *testing.T) {
	checkedAt := time.Date(2027, 1, 10, 9, 0, 0, 0, time.UTC)
	for lastmod, expected := range map[string]bool{
		"2027-01-08": true, "2027-01-10T08:30:00Z": true, "2027-01-10T09:30+01:00": true,
		// The page may have changed again, after it was read and with the same lastmod.
		"2027-01-10": false, "2027-01-09": false, "2027-01-10T00:00:00Z": false, "2027-01-10T09:00:00Z": false, "2026": false, "": false,
	} {
		entry := cacheEntry{Lastmod: lastmod, CheckedAt: checkedAt}
		if actual := entry.matchesLastmod(lastmod, checkedAt.Add(24*time.Hour)); actual != expected {
			t.Errorf("%q: got %v", lastmod, actual)
		}
		if entry.matchesLastmod("2027-01-01", checkedAt) || entry.matchesLastmod(lastmod, checkedAt.Add(maxLastmodAge+time.Hour)) {
			t.Errorf("%q matched another lastmod, or after maxLastmodAge", lastmod)
		}
	}
}

func TestDiffRows(t *testing.T) {
	formatRows := func(rows ...string) (lines string) {
		for _, row := range rows {
			lines += `{"url":"u",` + row + "}\n"
		}
		return lines
	}
	const tea, coffee, cheapTea = `"name":"tea","price":4`, `"name":"coffee","price":5`, `"name":"tea","price":3`
	for _, c := range []struct{ previous, current, expected string }{
		{formatRows(tea, coffee), formatRows(coffee, tea), ""},
		{"", formatRows(tea), formatRows(tea + `,"change":"new"`)},
		{formatRows(tea), "", formatRows(tea + `,"change":"removed"`)},
		{formatRows(tea), formatRows(coffee), formatRows(coffee + `,"change":"changed"`)},
		{formatRows(tea, coffee), formatRows(cheapTea), formatRows(cheapTea+`,"change":"changed"`, coffee+`,"change":"removed"`)},
		{formatRows(tea, tea), formatRows(tea, tea, tea), formatRows(tea + `,"change":"new"`)},
		{"", formatRows(`"change":"+2%"`), formatRows(`"change":"+2%","_change":"new"`)},
	} {
		changes, err := DiffRows([]byte(c.previous), []byte(c.current))
		var actual []byte
		for _, row := range changes {
			actual = row.AppendLine(actual)
		}
		if err != nil || string(actual) != c.expected {
			t.Errorf("from\n%sto\n%sgot\n%s%v", c.previous, c.current, actual, err)
		}
	}
}
