//go:build soak

package integration

import (
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "github.com/ncruces/go-sqlite3/driver"
)

// An applicationTask is a script that uses only names, and the stored value that it must produce.
type applicationTask struct {
	name, script    string
	query, expected string // query is SQL, or the path of a file
}

// runApplicationTasks runs tasks in one session, in order, and checks each with readState.
func runApplicationTasks(t *testing.T, app application, readState func(query string) string, tasks []applicationTask) {
	cli := newCLIRunner(t).withFlags("--timeout", "40s").withSession("tasks")
	for _, task := range tasks {
		hasPassed := t.Run(task.name, func(t *testing.T) {
			cli := cli.withTest(t)
			cli.writeFile("task.glass", task.script)
			cli.mustRun("run", "task.glass", "--no-screenshot", "--var", "SITE="+app.URL, "--var", "USER="+applicationUser, "--var", "PASSWORD="+applicationPassword)
			for deadline := time.Now().Add(30 * time.Second); !strings.Contains(readState(task.query), task.expected); time.Sleep(200 * time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatalf("%s gives %q, expected it to contain %q", task.query, readState(task.query), task.expected)
				}
			}
		})
		if !hasPassed {
			return // Each task needs the result of those before it.
		}
	}
}

func TestSoakGiteaTasks(t *testing.T) {
	if !runWithApplications(t) {
		return
	}
	app := startApplication(t, "gitea")
	db, err := sql.Open("sqlite3", "file:"+filepath.Join(app.dataDirectory, "gitea", "gitea.db")+"?mode=ro")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	runApplicationTasks(t, app, func(query string) (value string) {
		if err := db.QueryRow(query).Scan(&value); err != nil {
			return err.Error()
		}
		return "<" + value + ">"
	}, []applicationTask{
		{"create a repository", `
			navigate ${SITE}/user/login
			fill Username ${USER} Password ${PASSWORD}
			click "role=button;name=Sign in"
			expand Create…
			click "New Repository" --within Create…
			fill "Repository Name" demo
			check "Make repository private"
			check "Initialize Repository"
			click "Create Repository"
			wait README.md`,
			`SELECT name || is_private || is_empty FROM repository`, "<demo10>"},
		{"open a labelled issue", `
			navigate ${SITE}/tester/demo/labels
			click "New Label"
			fill "Label name" crash
			click "role=button;name=sync"
			click Save
			wait --text "1 label"
			navigate ${SITE}/tester/demo/issues/new
			fill Title "Crash on start" "Leave a comment" "It crashes"
			click "role=combobox;name=Labels"
			click crash
			click Title
			click "Create Issue"
			wait "Close Issue"`,
			`SELECT issue.name || '/' || label.name FROM issue JOIN issue_label ON issue_id = issue.id JOIN label ON label.id = label_id`, "<Crash on start/crash>"},
		{"propose a change in the code editor", `
			navigate ${SITE}/tester/demo
			click "Edit File"
			fill "Editor content" "# demo

    indented line"
			check "Create a new branch"
			click "role=button;name=Propose file change"
			expect --text "+ indented line"
			click "role=button;name=New Pull Request"
			click "Create Pull Request"
			wait "Files Changed"`,
			`SELECT head_branch FROM pull_request`, "<tester-patch-1>"},
		{"merge the pull request", `
			reload
			click "Create merge commit"
			fill "merge title" "Merge the indented line"
			click "role=button;name=Create merge commit"`,
			`SELECT commit_message FROM branch WHERE name = 'main'`, "<Merge the indented line>"},
		{"close one issue from the list", `
			navigate ${SITE}/tester/demo/issues/new
			fill Title "Crash on start again"
			click "Create Issue"
			wait "Close Issue"
			navigate ${SITE}/tester/demo/issues
			check role=checkbox --within "Crash on start"
			click "role=button;name=Close"`,
			`SELECT group_concat(name) FROM issue WHERE is_closed AND NOT is_pull`, "<Crash on start>"},
	})
}

func TestSoakJupyterLabTasks(t *testing.T) {
	if !runWithApplications(t) {
		return
	}
	app := startApplication(t, "jupyterlab")
	runApplicationTasks(t, app, func(path string) string {
		content, err := os.ReadFile(filepath.Join(app.dataDirectory, "jupyter", "notebooks", path))
		if err != nil {
			return err.Error()
		}
		return string(content)
	}, []applicationTask{
		{"run and save a notebook", `
			navigate ${SITE}/lab?token=${PASSWORD}
			click "Python 3" --within Notebook
			wait --text Idle
			fill role=textbox --within role=tabpanel "for i in range(2):
    print(i + 4241)"
			press Shift+Enter
			wait --text 4242
			press Control+s
			fill "File name" answers.ipynb
			click "Rename and Save"`,
			"answers.ipynb", `"4242\n"`},
		{"move a copy to a new directory", `
			click "New Folder"
			fill role=textbox --within "side panel content" reports
			press Enter
			click text=answers.ipynb --within "File Browser Section" --button right
			click "role=menuitem;name=Duplicate"
			drag text=answers-Copy1.ipynb text=reports`,
			"reports/answers-Copy1.ipynb", "i + 4241"},
		{"write a text file", `
			click "New Launcher" --within "File Browser Section"
			click "Text File"
			fill role=textbox --within role=tabpanel "first
  second"
			click File
			click "Save Text"
			click "Rename and Save" --optional`,
			"untitled.txt", "first\n  second"},
		{"run a command in a terminal", `
			click "New Launcher" --within "File Browser Section"
			click Terminal
			type --target "Terminal input" 'echo $((6 * 7)) > result.txt'
			press Enter`,
			"result.txt", "42\n"},
	})
}

func TestSoakWordPressTasks(t *testing.T) {
	if !runWithApplications(t) {
		return
	}
	app := startApplication(t, "wordpress")
	runApplicationTasks(t, app, func(query string) string {
		// A failure is part of the output, which the caller reports.
		output, _ := exec.Command("mariadb", "--no-defaults", "-h127.0.0.1", "-P21306", "-u"+applicationUser, "-p"+applicationPassword, "-Ne", query, "wordpress").CombinedOutput()
		return string(output)
	}, []applicationTask{
		{"publish a tagged post", `
			navigate ${SITE}/wp-login.php
			fill Username ${USER} Password ${PASSWORD}
			click "Log In"
			navigate ${SITE}/wp-admin/post-new.php
			click "role=button;name=Close dialog" --within role=dialog
			fill "Add title" "Release notes"
			click "Add default block"
			type "First paragraph"
			click Post --within "Editor settings"
			expand Tags
			type --target "Add New Tag" news
			press Enter
			wait "Remove Tag"
			click Publish --within "Editor top bar"
			click Publish --within "Editor publish"
			wait --text "is now live"`,
			`SELECT post_status, post_title, name FROM wp_posts JOIN wp_term_relationships ON object_id = ID JOIN wp_terms ON term_id = term_taxonomy_id
				WHERE post_content LIKE '%<p>First paragraph</p>%'`, "publish\tRelease notes\tnews"},
		{"rename one post in the list", `
			navigate ${SITE}/wp-admin/edit.php
			hover "Hello world!"
			click "Quick Edit" --within "Hello world!"
			fill "role=textbox;name=Title" Welcome
			click "role=button;name=Update"`,
			`SELECT post_title FROM wp_posts WHERE ID = 1`, "Welcome"},
		{"trash one post in bulk", `
			reload
			check role=checkbox --within Welcome
			select "Select bulk action" "Move to Trash" --within "Filter by date"
			click Apply --within "Filter by date"`,
			`SELECT CONCAT('<', GROUP_CONCAT(post_title), '>') FROM wp_posts WHERE post_status = 'trash'`, "<Welcome>"},
		{"change the settings", `
			click Settings --within "Main menu"
			fill Tagline "Notes & news"
			select "Week Starts On" Sunday
			click "Save Changes"`,
			`SELECT GROUP_CONCAT(option_value ORDER BY option_name) FROM wp_options WHERE option_name IN ('blogdescription', 'start_of_week')`, "Notes &amp; news,0"},
	})
}
