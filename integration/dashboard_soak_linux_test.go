//go:build soak

package integration

import (
	"testing"
	"time"

	"github.com/pquerna/otp/totp"
)

func TestSoakGiteaHandoff(t *testing.T) {
	if !runWithApplications(t) {
		return
	}
	gitea := startApplication(t, "gitea")
	key := enableGiteaTOTP(t, gitea)
	cli := newCLIRunner(t)
	user := newDashboardUser(t, cli.startDashboard().url)
	agent := cli.withPreset("untrusted-mcp").startMCPClient(mcpClientOptions{})
	results := []commandResult{agent.mustCall("navigate", toolArgs{"url": gitea.URL + "/user/settings/account"}).assertContains("Sign In")}
	handoff := make(chan toolResult, 1)
	go func() { handoff <- agent.callTool("handoff", toolArgs{"reason": "Sign in to Gitea"}) }()

	user.waitForText(".banner", "Sign in to Gitea")
	user.takeOver()
	user.typeText(applicationUser) // Gitea focuses the first field of each form.
	user.pressKey("Tab")
	user.pasteText(applicationPassword)
	user.pressKey("Enter")
	user.waitForText("#address", "/user/two_factor")
	user.waitForText("#tab-list", "Two-Factor")
	code, err := totp.GenerateCode(key, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	user.typeText(code)
	user.checkLayout("gitea")
	user.pressKey("Enter")
	user.waitForText("#address", "/user/settings/account")
	user.clickButton("Hand back")

	// Gitea shows this page only to a session that has passed both factors.
	results = append(results, (<-handoff).assertExitCode(0).assertContains("Manage Email Addresses", "[secret typed]@example.test"))
	for _, tool := range []string{"observe", "text", "html", "network", "console", "tabs", "back", "back", "html"} {
		results = append(results, agent.callTool(tool, nil).commandResult)
	}
	results = append(results,
		agent.mustCall("navigate", toolArgs{"url": gitea.URL + "/repo/create"}).assertContains("Repository Name"),
		agent.mustFail("evaluate", toolArgs{"code": "history.back()"}).assertContains("separate session"),
		cli.mustRun("audit", "--json").assertContains("/user/two_factor"))
	for _, result := range results {
		result.assertNotContains(applicationPassword, code, key)
	}
}
