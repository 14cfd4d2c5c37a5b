//go:build soak

package integration

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"
)

// enableGiteaTOTP turns on two-factor authentication for applicationUser through Gitea's forms, and returns the Base32 key.
func enableGiteaTOTP(t *testing.T, gitea application) string {
	jar, _ := cookiejar.New(nil) // It never fails.
	client := &http.Client{Jar: jar}
	readPage := func(response *http.Response, err error) string {
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		page, _ := io.ReadAll(response.Body)
		return string(page)
	}
	findSubmatch := func(page, pattern string) string {
		match := regexp.MustCompile(pattern).FindStringSubmatch(page)
		if match == nil {
			t.Fatalf("expected %s in:\n%s", pattern, page)
		}
		return match[1]
	}
	const csrfPattern = `name="_csrf" value="([^"]+)"`
	loginURL, enrollURL := gitea.URL+"/user/login", gitea.URL+"/user/settings/security/two_factor/enroll"
	token := findSubmatch(readPage(client.Get(loginURL)), csrfPattern)                                                                   //nolint:bodyclose // readPage closes the body.
	readPage(client.PostForm(loginURL, url.Values{"_csrf": {token}, "user_name": {applicationUser}, "password": {applicationPassword}})) //nolint:bodyclose // readPage closes the body.
	page := readPage(client.Get(enrollURL))                                                                                              //nolint:bodyclose // readPage closes the body.
	key := findSubmatch(page, `\b([A-Z2-7]{64})\b`)
	code, err := totp.GenerateCode(key, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	findSubmatch(readPage(client.PostForm(enrollURL, url.Values{"_csrf": {findSubmatch(page, csrfPattern)}, "passcode": {code}})), `(two_factor/disable)`) //nolint:bodyclose // readPage closes the body.
	return key
}

func TestSoakGiteaSignInWithTOTP(t *testing.T) {
	if !runWithApplications(t) {
		return
	}
	gitea := startApplication(t, "gitea")
	key := enableGiteaTOTP(t, gitea)
	base := newCLIRunner(t).withPreset("ci")
	base.writeFile("login.glass", `navigate ${URL}/user/login
fill css=#user_name ${USER}
fill label=Password --from-secret PASSWORD
click "role=button;name=Sign In"
fill label=Passcode --from-totp TOTP_KEY
click Verify
navigate ${URL}/user/settings/account
expect "text=Manage Email Addresses"
`)
	runLogin := func(key string, flags ...string) commandResult {
		return base.withEnv("PASSWORD="+applicationPassword, "TOTP_KEY="+key).withFlags(flags...).run("--secret", "PASSWORD@"+gitea.URL, "--secret", "TOTP_KEY@"+gitea.URL,
			"run", "login.glass", "--var", "URL="+gitea.URL, "--var", "USER="+applicationUser).assertNotContains(applicationPassword, key)
	}
	runLogin("JBSWY3DPEHPK3PXP", "--timeout", "10s").assertExitCode(1).assertContains("login.glass:8")

	session := base.withSession("ci")
	runLogin(key, "--session", "ci").assertExitCode(0)
	session.mustRun("state", "save", "auth.json")
	// Gitea shows this page, with the account's address, only to a session that has passed both factors.
	for _, flags := range [][]string{nil, {"--no-render"}} {
		base.withFlags(flags...).mustRun("--storage-state", "auth.json", "scrape", gitea.URL+"/user/settings/account", "--field", "text=body").
			assertContains(applicationUser + "@example.test")
	}
}
