package integration

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"
)

func TestFillFromTOTP(t *testing.T) {
	t.Parallel()
	const key = "JBSWY3DPEHPK3PXP"
	site := newTestSite(t, pages{"/": `<form method=post action=/verify><label>Code <input name=code autocomplete=one-time-code></label><button>Verify</button></form>`})
	site.HandleFunc("/verify", func(w http.ResponseWriter, r *http.Request) {
		isValid, _ := totp.ValidateCustom(r.FormValue("code"), key, time.Now(), totp.ValidateOpts{Skew: 1, Digits: 6})
		serveHTML(fmt.Sprintf("<p>%s is valid: %v", r.FormValue("code"), isValid))(w, r)
	})
	cli := newCLIRunner(t).withEnv("KEY="+key, "PASSWORD=hunter2").withFlags("--secret", "KEY@"+site.URL, "--secret", "PASSWORD@"+site.URL).withSession("s")
	cli.mustRun("navigate", site.URL)
	cli.run("fill", "Code", "--from-totp", "PASSWORD").assertExitCode(2).assertContains("Base32").assertNotContains("hunter2")
	cli.mustRun("fill", "Code", "--from-totp", "KEY")
	cli.mustRun("click", "Verify").assertContains("[secret KEY] is valid: true")
	cli.run("fill", "Code", "--from-totp", "KEY", "--url", site.urlWithHost("localhost")).assertExitCode(3)
}
