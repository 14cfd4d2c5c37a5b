package integration

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// screenshotsVariable names a directory in which the tests save a screenshot of each state of the dashboard.
const screenshotsVariable = "GLASS_TEST_SCREENSHOTS"

var installDashboardDriver = sync.OnceValues(func() (string, error) { return npmInstall("playwright-core@1.66.1") })

// A dashboardServer is a running `glass dashboard`.
type dashboardServer struct {
	url, origin, token string
	stop               func()
}

func (cli *cliRunner) startDashboard() dashboardServer {
	cli.t.Helper()
	cmd := cli.newCommand("dashboard")
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		cli.t.Fatal(err)
	}
	server := dashboardServer{stop: sync.OnceFunc(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })}
	cli.t.Cleanup(server.stop)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		cli.t.Fatalf("the dashboard printed no URL: %v", err)
	}
	server.url = strings.TrimSpace(line)
	server.origin, server.token, _ = strings.Cut(server.url, "/#token=")
	return server
}

// A dashboardUser drives the dashboard in a Chrome of Playwright's, since those of glass cannot reach it.
type dashboardUser struct {
	t        testing.TB
	commands *json.Encoder
	outcomes *json.Decoder
}

func newDashboardUser(t testing.TB, address string, chromeFlags ...string) *dashboardUser {
	t.Helper()
	directory, err := installDashboardDriver()
	if err != nil {
		t.Fatal(err)
	}
	chromePath, err := exec.LookPath("chromium-headless-shell")
	if err != nil {
		t.Fatal(err)
	}
	node := exec.Command("node", append([]string{filepath.Join("testdata", "dashboard", "person.cjs"), chromePath}, chromeFlags...)...)
	node.Env, node.Stderr = append(os.Environ(), "NODE_PATH="+filepath.Join(directory, "node_modules")), t.Output()
	stdin, _ := node.StdinPipe()
	stdout, _ := node.StdoutPipe()
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = stdin.Close(), node.Wait() })
	user := &dashboardUser{t, json.NewEncoder(stdin), json.NewDecoder(stdout)}
	user.run(`await page.goto(%q)`, address)
	return user
}

// run runs Playwright code, in which `page` is the dashboard, and returns its value as a string.
func (user *dashboardUser) run(format string, args ...any) string {
	user.t.Helper()
	var outcome struct {
		Value  string
		Errors []string
	}
	code := fmt.Sprintf(format, args...)
	_ = user.commands.Encode(code) // Decode reports that Node has exited.
	if err := user.outcomes.Decode(&outcome); err != nil || len(outcome.Errors) > 0 {
		user.t.Fatalf("%s: %v\n%s", code, err, strings.Join(outcome.Errors, "\n"))
	}
	return outcome.Value
}

func (user *dashboardUser) clickButton(name string) {
	user.t.Helper()
	user.run(`await page.getByRole("button", {name: %q, exact: true}).click()`, name)
}

func (user *dashboardUser) openView(name string) {
	user.t.Helper()
	user.run(`await page.getByRole("navigation").getByRole("link", {name: %q}).click()`, name)
}

// waitForText waits for each of texts in a visible element that selector matches.
func (user *dashboardUser) waitForText(selector string, texts ...string) {
	user.t.Helper()
	for _, text := range texts {
		user.run(`await page.locator(%q).filter({hasText: %q, visible: true}).first().waitFor()`, selector, text)
	}
}

// waitForPixel waits until the top left corner of a canvas has a color, within the error of JPEG.
func (user *dashboardUser) waitForPixel(selector string, red, green, blue int) {
	user.t.Helper()
	user.run(`const canvas = page.locator(%q);
		for (const deadline = Date.now() + 30000; ; await page.waitForTimeout(50)) {
			const pixel = await canvas.evaluate((el) => [...el.getContext("2d").getImageData(4, 4, 1, 1).data]);
			if ([%d, %d, %d, 255].every((expected, i) => Math.abs(pixel[i] - expected) < 12)) return;
			if (Date.now() > deadline) throw new Error("the pixel is " + pixel);
		}`, selector, red, green, blue)
}

func (user *dashboardUser) takeOver() {
	user.t.Helper()
	user.clickButton("Take over")
	user.run(`await page.locator("#keyboard:focus").waitFor(); await page.locator("#screen[data-has-frame]").waitFor()`)
}

// clickScreen clicks the live view at a point of the tab's 1280-pixel viewport.
func (user *dashboardUser) clickScreen(x, y int) {
	user.t.Helper()
	user.run(`const screen = page.locator("#screen"), scale = (await screen.boundingBox()).width / 1280;
		await screen.click({position: {x: %d * scale, y: %d * scale}})`, x, y)
}

func (user *dashboardUser) typeText(text string) {
	user.t.Helper()
	user.run(`await page.keyboard.type(%q)`, text)
}

func (user *dashboardUser) pasteText(text string) {
	user.t.Helper()
	user.run(`await page.evaluate((text) => navigator.clipboard.writeText(text), %q); await page.keyboard.press("ControlOrMeta+v")`, text)
}

func (user *dashboardUser) pressKey(key string) {
	user.t.Helper()
	user.run(`await page.keyboard.press(%q)`, key)
}

// checkLayout fails if the current state overflows a narrow screen, and saves its screenshots on request.
func (user *dashboardUser) checkLayout(stateName string) {
	user.t.Helper()
	user.run(`const directory = %q;
		const save = (suffix) => directory && page.screenshot({path: directory + "/" + %q + suffix + ".png", fullPage: true});
		await save("");
		await page.emulateMedia({colorScheme: "dark"});
		await save("-dark");
		await page.emulateMedia({colorScheme: "light"});
		await page.setViewportSize({width: 375, height: 720});
		await save("-narrow");
		const width = await page.evaluate(() => document.documentElement.scrollWidth);
		await page.setViewportSize({width: 1360, height: 800});
		if (width > 375) throw new Error("the page is " + width + " pixels wide on a screen of 375")`, os.Getenv(screenshotsVariable), stateName)
}
