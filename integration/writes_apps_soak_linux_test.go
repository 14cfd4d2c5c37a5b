//go:build soak

package integration

import (
	"crypto/sha256"
	"encoding/json/v2"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/glass/internal/action"
)

// An applicationCase describes how to use one real application, and how to read its content without a browser.
type applicationCase struct {
	name string
	// addContent runs before the browser starts.
	addContent func(*testing.T, application)
	// signIn opens a path and sends one write.
	signInPath   string
	signIn       [][]string
	startPaths   []string
	stepsPerPage int // that the random agent takes before it opens another of startPaths
	// readContent returns a line for each row and file.
	readContent func(*testing.T, application) []string
	// task follows signIn. It has one intended write, which adds taskResult to the content.
	task       [][]string
	taskResult string
	// startsWithChain is set if each background write waits for the one before it, which takes the scope load.
	startsWithChain bool
}

const notebook = `{"cells":[{"cell_type":"code","id":"a1","metadata":{},"outputs":[],"execution_count":null,
	"source":["import tempfile; tempfile.mkstemp(prefix='cell-' + 'result', dir='.'); print('finished', 6 * 7)"]}],
	"metadata":{"kernelspec":{"name":"python3","display_name":"Python 3","language":"python"}},"nbformat":4,"nbformat_minor":5}`

var applicationCases = []applicationCase{{
	name: "gitea",
	addContent: func(t *testing.T, app application) {
		postToGitea(t, app, "/user/repos", `{"name":"notes","auto_init":true}`)
		postToGitea(t, app, "/repos/tester/notes/labels", `{"name":"bug","color":"#ee0701"}`)
		postToGitea(t, app, "/repos/tester/notes/issues", `{"title":"First issue","body":"- [ ] a task"}`)
	},
	signInPath:   "/user/login?redirect_to=/tester/notes/issues",
	signIn:       [][]string{{"fill", "css=#user_name", applicationUser, "css=#password", applicationPassword}, {"click", "role=button;name=Sign In"}},
	stepsPerPage: 10,
	startPaths:   []string{"/tester/notes", "/tester/notes/issues/1", "/tester/notes/issues/new", "/tester/notes/settings", "/tester/notes/labels", "/user/settings", "/-/admin"},
	readContent: func(t *testing.T, app application) []string {
		// Viewing an issue marks it as read, and viewing a page stores display preferences.
		const dump = `import sqlite3, sys
db = sqlite3.connect(sys.argv[1])
for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT IN ('issue_user', 'notification', 'user_setting', 'sqlite_sequence')").fetchall():
    rows = db.execute(f'SELECT * FROM "{table}"')
    for row in rows:
        for (column, *_), value in zip(rows.description, row):
            if f'{table}.{column}' not in ('user.diff_view_style', 'user.updated_unix'): print(row[0], f'{table}.{column}', repr(value))`
		rows := readCommandLines(t, "python3", "-c", dump, filepath.Join(app.dataDirectory, "gitea", "gitea.db"))
		return append(rows, listFileDigests(t, filepath.Join(app.dataDirectory, "gitea", "data", "gitea-repositories"))...)
	},
	task:       [][]string{{"click", "New Issue"}, {"fill", "css=#issue_title", "Printer is offline", "css=textarea[name=content]", "Since Monday."}, {"click", "Create Issue"}, {"wait", "--text", "opened"}},
	taskResult: "issue.content 'Since Monday.'",
}, {
	name: "jupyterlab",
	addContent: func(t *testing.T, app application) {
		for name, content := range map[string]string{"sum.ipynb": notebook, "notes.txt": "first line"} {
			if err := os.WriteFile(filepath.Join(app.dataDirectory, "jupyter", "notebooks", name), []byte(content), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	},
	signInPath:   "/login?next=/lab/tree/sum.ipynb%3Freset",
	signIn:       [][]string{{"fill", "css=#password_input", applicationPassword}, {"click", "css=#login_submit"}},
	stepsPerPage: 50,
	startPaths:   []string{"/lab", "/lab/tree/sum.ipynb", "/lab/tree/notes.txt"},
	readContent: func(t *testing.T, app application) []string {
		// Listing a file's checkpoints creates their directory. The files in it count.
		return slices.DeleteFunc(listFileDigests(t, filepath.Join(app.dataDirectory, "jupyter", "notebooks")), func(line string) bool {
			return strings.HasPrefix(line, "/.ipynb_checkpoints ")
		})
	},
	task:       [][]string{{"wait", "--text", "(ipykernel) | Idle"}, {"click", "role=button;name=Run this cell and advance (Shift+Enter)"}, {"wait", "--text", "finished 42"}},
	taskResult: "cell-result", startsWithChain: true,
}, {
	name:         "wordpress",
	addContent:   func(*testing.T, application) {}, // The installation has a post, a page and a comment.
	signInPath:   "/wp-login.php?redirect_to=/wp-admin/post-new.php",
	signIn:       [][]string{{"fill", "css=#user_login", applicationUser, "css=#user_pass", applicationPassword}, {"click", "css=#wp-submit"}},
	stepsPerPage: 10,
	startPaths:   []string{"/wp-admin/", "/wp-admin/edit.php", "/wp-admin/edit-comments.php", "/wp-admin/post.php?post=1&action=edit", "/wp-admin/edit-tags.php?taxonomy=category", "/wp-admin/options-general.php", "/wp-admin/plugins.php", "/?p=1"},
	readContent: func(t *testing.T, app application) []string {
		// Opening the dashboard or the editor creates an empty draft and a lock, and WordPress caches in its options.
		const dump = `SELECT * FROM wp_posts WHERE post_status != 'auto-draft' AND post_type != 'wp_global_styles'; SELECT * FROM wp_postmeta WHERE meta_key != '_edit_lock';
			SELECT * FROM wp_comments; SELECT * FROM wp_commentmeta; SELECT * FROM wp_terms WHERE slug != 'twentytwentyone'; SELECT * FROM wp_users; SELECT * FROM wp_links;
			SELECT option_name, option_value FROM wp_options WHERE option_name NOT REGEXP 'transient|^(cron|recently_activated|recently_edited|can_compress_scripts)$'`
		rows := readCommandLines(t, "mariadb", "--no-defaults", "-N", "-h127.0.0.1", "-P21306", "-u"+applicationUser, "-p"+applicationPassword, "wordpress", "-e", dump)
		return append(rows, listFileDigests(t, filepath.Join(app.dataDirectory, "wordpress", "wp-content"))...)
	},
	task: [][]string{
		{"fill", "Add title", "Opening hours"}, {"click", "css=.editor-post-publish-panel__toggle"},
		{"click", "css=.editor-post-publish-panel .editor-post-publish-button"}, {"wait", "--text", "is now live"},
	},
	taskResult: "Opening hours\t\tpublish",
}}

func postToGitea(t *testing.T, app application, path, body string) {
	request, _ := http.NewRequest(http.MethodPost, app.URL+"/api/v1"+path, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	request.SetBasicAuth(applicationUser, applicationPassword)
	response, err := http.DefaultClient.Do(request)
	if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusCreated {
		t.Fatalf("POST %s: %v %v", path, err, response)
	}
}

func readCommandLines(t *testing.T, name string, args ...string) []string {
	out, err := exec.Command(name, args...).Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("%s printed %q: %v", name, out, err)
	}
	return strings.Split(string(out), "\n")
}

func listFileDigests(t *testing.T, directory string) (lines []string) {
	err := filepath.WalkDir(directory, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path) // A directory has only its path.
		lines = append(lines, fmt.Sprintf("%s %.8x", strings.TrimPrefix(path, directory), sha256.Sum256(content)))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

// diffLines returns the lines that only one of before and after has.
func diffLines(before, after []string) (changes []string) {
	for prefix, pair := range map[string][2][]string{"- ": {before, after}, "+ ": {after, before}} {
		for _, line := range pair[0] {
			if !slices.Contains(pair[1], line) {
				changes = append(changes, prefix+line)
			}
		}
	}
	return changes
}

func toToolArgs(t *testing.T, step []string) (args toolArgs) {
	a, err := action.Lookup(step[0])
	if err != nil {
		t.Fatal(err)
	}
	call, err := a.Parse(step[1:])
	if err != nil || json.Unmarshal(call.Input, &args) != nil {
		t.Fatalf("%q is not a valid call: %v", step, err)
	}
	return args
}

// forEachApplication runs test in a namespace of its own for each application.
func forEachApplication(t *testing.T, test func(*testing.T, applicationCase, application)) {
	for _, c := range applicationCases {
		t.Run(c.name, func(t *testing.T) {
			if runWithApplications(t) {
				app := startApplication(t, c.name)
				c.addContent(t, app)
				test(t, c, app)
			}
		})
	}
}

// TestSoakTasksNeedFewApprovalsAndReplay answers each prompt at a terminal, and logs it.
func TestSoakTasksNeedFewApprovalsAndReplay(t *testing.T) {
	forEachApplication(t, func(t *testing.T, c applicationCase, app application) {
		countResults := func() int {
			return len(slices.DeleteFunc(c.readContent(t, app), func(line string) bool { return !strings.Contains(line, c.taskResult) }))
		}
		steps := slices.Concat([][]string{{"navigate", app.URL + c.signInPath}}, c.signIn, c.task)
		var responder elicitationResponder
		responder.delay = func() {
			prompt := responder.prompts[len(responder.prompts)-1]
			t.Log(prompt)
			switch responder.answers = []string{"allow once"}; {
			case c.startsWithChain && strings.Contains(prompt, "\n  load: "):
				responder.answers = []string{"allow the page load, until the next input"}
			case strings.Contains(prompt, "in the background") && !strings.Contains(prompt, "WEBSOCKET"):
				responder.answers = []string{"allow the endpoint until the server stops"}
			}
		}
		client := newCLIRunner(t).withPreset("untrusted-mcp").withFlags("--timeout", "90s").startMCPClient(responder.clientOptions(""))
		for _, step := range steps {
			client.mustCall(step[0], toToolArgs(t, step))
		}
		const maxPromptCount = 3 // the sign-in, the task's write, and the background writes
		if promptCount := len(responder.listPrompts()); promptCount > maxPromptCount || countResults() != 1 {
			t.Errorf("%d prompts and %d results, expected at most %d and 1", promptCount, countResults(), maxPromptCount)
		}

		cli := newCLIRunner(t).withFlags("--timeout", "90s")
		recorded := cli.withSession("recorded")
		for _, step := range steps {
			recorded.mustRun(step...)
		}
		cli.writeFile("task.glass", recorded.mustRun("export").stdout)
		t.Log(cli.readFile(filepath.Base(cli.writeFile("task.toml", recorded.mustRun("policy", "learn").stdout))))
		recorded.mustRun("close")
		cli.mustRun("--policy-file", "task.toml", "run", "task.glass", "--var", "SECRET="+applicationPassword)
		if actual := countResults(); actual != 3 {
			t.Errorf("%d results after the approved, the recorded and the replayed task", actual)
		}
	})
}
