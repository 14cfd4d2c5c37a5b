package extract

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
)

var (
	signInURLPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:^|[/._=:#-])(?:(?:service|user)?log[-_]?(?:in|on)|sign[-_]?(?:in|on)|o?auth\d?|authori[sz]e|authenticate|sso|sessions?/new)(?:$|[/.&?#])`)
	})
	signInTitlePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:log|sign)[ -]?(?:in|on)\b|anmeld|connexion|iniciar sesi|inloggen|accedi\b|вход|登录|ログイン|로그인`)
	})
)

// IsSignInRedirect reports whether a request for requestedURL ended on a sign-in page at finalURL. It takes
// several signals, because an article can be at /docs/login, and any page can have a sign-in form.
func (r Result) IsSignInRedirect(requestedURL, finalURL string) bool {
	requested, err := url.Parse(requestedURL)
	final, finalErr := url.Parse(finalURL)
	if err != nil || finalErr != nil {
		return false
	}
	isSamePath := strings.Trim(requested.Path, "/") == strings.Trim(final.Path, "/")
	describe := func(u *url.URL) string { return u.Hostname() + u.Path + "?" + u.RawQuery + "#" + u.Fragment }
	hasSignInURL := signInURLPattern().MatchString(describe(final))
	if isSamePath && !hasSignInURL || signInURLPattern().MatchString(requested.Hostname()+requested.Path+"#"+requested.Fragment) {
		return false
	}
	query, _ := url.QueryUnescape(final.RawQuery) // A malformed query has no return URL.
	hasReturnURL := len(requested.Path) > 1 && !isSamePath && strings.Contains(query, requested.Path)
	hasTitle := signInTitlePattern().MatchString(r.Title)
	if r.HasPasswordField {
		return hasSignInURL || hasReturnURL || hasTitle
	}
	// A page that first asks only for the user name.
	return hasSignInURL && (hasReturnURL || hasTitle && requested.Hostname() != final.Hostname()) || hasReturnURL && hasTitle
}
