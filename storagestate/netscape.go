package storagestate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

const (
	httpOnlyPrefix     = "#HttpOnly_"
	netscapeFieldCount = 7
)

func parseNetscape(text string) (*State, error) {
	state, lineNumber := new(State), 0
	for line := range strings.Lines(text) {
		lineNumber++
		line = strings.TrimSpace(line)
		isHTTPOnly := strings.EqualFold(line[:min(len(line), len(httpOnlyPrefix))], httpOnlyPrefix)
		if isHTTPOnly {
			line = line[len(httpOnlyPrefix):]
		} else if line == "" || line[0] == '#' {
			continue
		}
		cookie, err := parseNetscapeLine(line)
		if cookie.HTTPOnly = isHTTPOnly; err != nil {
			return nil, fmt.Errorf("line %d: %w", lineNumber, err)
		}
		state.Cookies = append(state.Cookies, cookie)
	}
	return state, nil
}

func parseNetscapeLine(line string) (Cookie, error) {
	fields := strings.Split(line, "\t")
	if len(fields) == 1 { // Copying from a terminal turns tabs into spaces.
		fields = strings.Fields(line)
	}
	if len(fields) == netscapeFieldCount-1 {
		fields = append(fields, "") // an empty value
	}
	if len(fields) != netscapeFieldCount {
		return Cookie{}, fmt.Errorf("expected the %d tab-separated fields of a Netscape cookies.txt (domain, subdomains, path, secure, expiry, name, value), found %d; Playwright's JSON must start with {", netscapeFieldCount, len(fields))
	}
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	includesSubdomains, subdomainsErr := strconv.ParseBool(fields[1])
	isSecure, secureErr := strconv.ParseBool(fields[3])
	if subdomainsErr != nil || secureErr != nil {
		return Cookie{}, errors.New("fields 2 and 4 must be TRUE or FALSE")
	}
	expires, err := strconv.ParseFloat(cmp.Or(fields[4], "0"), 64)
	if err != nil || math.IsNaN(expires) || math.IsInf(expires, 0) {
		return Cookie{}, errors.New("field 5 must be a Unix time in seconds, or 0")
	}
	cookie := Cookie{Domain: strings.TrimPrefix(fields[0], "."), Path: fields[2], Secure: isSecure, Expires: math.Ceil(expires), Name: fields[5], Value: fields[6]}
	if includesSubdomains {
		cookie.Domain = "." + cookie.Domain
	}
	err = cookie.canonicalize()
	return cookie, err
}

// EncodeNetscape returns the cookies of s as a cookies.txt. That format has no
// local storage and no SameSite, and partitioned cookies are omitted.
func (s *State) EncodeNetscape() []byte {
	text := []byte("# Netscape HTTP Cookie File\n")
	formatBool := map[bool]string{true: "TRUE", false: "FALSE"}
	for _, c := range s.Cookies {
		if c.PartitionKey != "" {
			continue
		}
		if c.HTTPOnly {
			text = append(text, httpOnlyPrefix...)
		}
		text = fmt.Appendf(text, "%s\t%s\t%s\t%s\t%d\t%s\t%s\n",
			c.Domain, formatBool[strings.HasPrefix(c.Domain, ".")], c.Path, formatBool[c.Secure], int64(max(c.Expires, 0)), c.Name, c.Value)
	}
	return text
}
