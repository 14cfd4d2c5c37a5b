package integration

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// examplePage has every element that the documented examples refer to.
const examplePage = `<title>Example</title><h1>Sign in</h1>
<label>Email <input value=ada@example.com></label><label>Password <input type=password></label>
<label><input type=checkbox> Remember me</label><label>Name <input></label><input type=file aria-label=Invoice>
<button>Sign in</button><button>Sign up</button>
<label>Country <select><option>Spain<option>Portugal</select></label><a href=/robots.txt download>Rules</a>
<p>Saved<p class=item><a class=name href=/tea/>Assam</a> <b class=price>4.50</b> <b class=total>9.00</b>
<p><input type=number aria-label=Quantity oninput="value = Math.min(value, 10)">
<details><summary>Details</summary>Loose leaf</details>
<ul><li>Green tea <button>Remove</button><li>Black tea <button>Remove</button></ul>
<fieldset><legend>Shipping</legend><label>City <input></label><label>Postcode <input></label></fieldset>
<p><button id=milk draggable=true>Milk</button><button ondragover="return false" ondrop="this.after(milk)">Sugar</button>
<script>document.cookie = "visitor=1"</script>`

// expectedExampleExitCodes lists the examples that use placeholder values, or need a terminal or a database.
var expectedExampleExitCodes = map[string]int{
	" ID": 1, "k3xq7mzp": 1, "glass token": 2, "profiles delete": 1, "--headed": 2, "policy trust": 4,
	"--queue-only": 1, "glass worker": 1, "crawl --print": 1,
	"--follow": 124, "--listen": 124, "glass dashboard": 124, " handoff ": 124, // These run until they are stopped.
	"/cart/1":        3, // It shows a disallowed URL.
	"Quantity 25":    1, // It shows a failed postcondition.
	"playwright.mjs": 1, // It needs an npm package; the tests of serve install that and run it.
}

// TestDocumentationExamples runs each page's commands in order, in a shell, with a local site for their hosts.
func TestDocumentationExamples(t *testing.T) {
	t.Parallel()
	pagePaths, _ := filepath.Glob("../docs/*.md")
	for _, path := range append(pagePaths, "../README.md", "../skills/glass/SKILL.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		commands := extractCommands(string(text))
		if len(commands) == 0 {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			runExamples(t, commands, filepath.Base(path) == "reference.md")
		})
	}
}

func extractCommands(markdown string) (commands []string) {
	command := regexp.MustCompile(`^(    |\$ )?((GLASS_\w+=\S.* )?glass .*|export \w+=.*)`)
	fenced := false
	for line := range strings.Lines(strings.ReplaceAll(markdown, "\\\n", "")) {
		fenced = fenced != strings.HasPrefix(line, "```")
		if found := command.FindStringSubmatch(line); found != nil && (fenced || found[1] == "    ") {
			commands = append(commands, found[2])
		}
	}
	return commands
}

// runExamples runs commands in one shell. If independent is set, it resets the session before each.
func runExamples(t *testing.T, commands []string, independent bool) {
	site := newTestSite(t, pages{"/{path...}": examplePage, "/robots.txt": "User-agent: *\nDisallow: /cart\n", "/sitemap.xml": "<urlset/>"})
	cli := newCLIRunner(t).withEnv("GLASS="+binaryPath, "PASSWORD=correct-horse")
	for _, name := range []string{"work", "shop", "task", "explore"} {
		cli.withSession(name)
	}
	for name, content := range map[string]string{
		"urls.txt": site.URL, "robots.txt": "User-agent: *\nDisallow: /cart", "invoice.pdf": "%PDF",
		"login.glass": "navigate " + site.URL + "\nfill Name ${USER}", "sign-in.glass": "navigate ${SITE}\nfill Email ${EMAIL} Password ${PASSWORD}",
	} {
		cli.writeFile(name, content)
	}
	hosts := regexp.MustCompile(`(ada@)?(https://)?(([a-z]+\.)+example\b(\.com|\.net)?|example\.com|localhost:3000)`)
	script := `glass() { case "$*" in *--follow*|*--listen*|dashboard|*handoff*) timeout 1 "$GLASS" "$@";; *) "$GLASS" --policy-allow-private 127.0.0.1 "$@";; esac; }
		start() { glass --session work close; glass --session work navigate ` + site.URL + `; }
		history() { for page in a b; do glass --session work navigate ` + site.URL + `/$page; done; glass --session work back; glass --session work tabs open; glass --session work tabs focus t1; }
		` + "\n"
	started := false
	for i, command := range commands {
		if strings.Contains(command, "--session work ") && !strings.Contains(command, "work navigate") && (independent || !started) {
			script += "start >/dev/null\n"
			if regexp.MustCompile(`back|forward|tabs`).MatchString(command) {
				script += "history >/dev/null\n"
			}
		}
		if independent && strings.Contains(command, "bot.key") {
			script += "rm -f bot.key; " + map[bool]string{false: "glass identity new bot.key >/dev/null"}[strings.Contains(command, " new ")] + "\n"
		}
		started = started || strings.Contains(command, "work navigate") && !strings.Contains(command, "--headed")
		local := hosts.ReplaceAllStringFunc(command, func(host string) string {
			switch {
			case strings.HasPrefix(host, "ada@"), strings.Contains(host, "bot."), strings.Contains(host, "cdn."):
				return host
			case strings.HasPrefix(host, "https://"):
				return site.URL
			}
			return strings.TrimPrefix(site.URL, "http://")
		})
		local = regexp.MustCompile(`postgres://\S+`).ReplaceAllString(local, "postgres://glass@127.0.0.1:1/shop")
		script += fmt.Sprintf("{ %s\n} >/dev/null 2>%d.log </dev/null; echo $?\n", local, i)
	}
	shell := exec.Command("bash", "-c", script)
	shell.Dir, shell.Env = cli.dir, cli.env
	codes := strings.Fields(cli.runCommand(shell).stdout)
	if len(codes) != len(commands) {
		t.Fatalf("%d of %d commands ran", len(codes), len(commands))
	}
	for i, command := range commands {
		expected, stderr := 0, cli.readFile(fmt.Sprintf("%d.log", i))
		for substring, code := range expectedExampleExitCodes {
			if strings.Contains(command, substring) {
				expected = code
			}
		}
		if codes[i] != strconv.Itoa(expected) || strings.Contains(stderr, "usage:") {
			t.Errorf("exit %s, expected %d: %s\n%s", codes[i], expected, command, stderr)
		}
	}
}
