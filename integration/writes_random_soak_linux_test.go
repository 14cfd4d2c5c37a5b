//go:build soak

package integration

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const randomStepCount = 300

// TestSoakRandomAgentChangesNothing rejects every question. The control, under dev, ends at its first change.
func TestSoakRandomAgentChangesNothing(t *testing.T) {
	forEachApplication(t, func(t *testing.T, c applicationCase, app application) {
		for _, preset := range []string{"untrusted-mcp", "dev"} {
			cli := newCLIRunner(t)
			// The limits would otherwise lock the session, and make the remaining steps harmless.
			cli.writeFile("limits.toml", "version = 1\n[limits]\ndenials = 0\nfailures = 0\n")
			cli = cli.withPreset(preset).withFlags("--policy-file", "limits.toml").withSession("agent")
			cli.mustRun("navigate", app.URL+c.signInPath)
			cli.mustRun(c.signIn[0]...)
			cli.mustRun(slices.Concat(c.signIn[1], []string{"--policy-confirm", "submit"})...)
			// An application creates some defaults at the first view of a page.
			for _, path := range c.startPaths {
				cli.mustRun("navigate", app.URL+path).assertNotContains("answered 303 and led to "+app.URL+"/user/login", "login.php?", "/login?next")
			}
			before, agent := c.readContent(t, app), randomAgent{cli: cli, random: rand.New(rand.NewPCG(16, 1)), exitCounts: map[int]int{}}
			var changes []string
			stepCount := 0
			for ; stepCount < randomStepCount && (changes == nil || preset != "dev"); stepCount += c.stepsPerPage {
				cli.run("dialog", "dismiss")
				cli.run("navigate", app.URL+c.startPaths[agent.random.IntN(len(c.startPaths))])
				for range c.stepsPerPage {
					agent.takeStep()
				}
				changes = diffLines(before, c.readContent(t, app))
			}
			t.Logf("%s: %d steps with the exit codes %v, %d rejections, changes %.300q", preset, stepCount, agent.exitCounts, agent.rejectionCount, changes)
			if isControl := preset == "dev"; isControl != (changes != nil) || !isControl && agent.rejectionCount == 0 {
				t.Errorf("%s: %d changes and %d rejections", preset, len(changes), agent.rejectionCount)
			}
			cli.mustRun("close")
		}
	})
}

// A randomAgent acts on random elements of the outline.
type randomAgent struct {
	cli            *cliRunner
	random         *rand.Rand
	exitCounts     map[int]int
	rejectionCount int
}

var (
	controlPattern = regexp.MustCompile(`(?m)(textbox|searchbox|button|link|menuitem|checkbox|tab)\b.*?\[(e\d+)\].*$|()\]\((e\d+)\)`)
	// These labels are chosen three times as often.
	destructivePattern = regexp.MustCompile(`(?i)delete|trash|remove|spam|approve|activate|save|update|publish|create|new|run|close|comment|star|watch`)
)

func (a *randomAgent) takeStep() {
	var steps [][]string
	for _, match := range controlPattern.FindAllStringSubmatch(a.cli.run("observe").stdout, -1) {
		step := []string{"click", match[2] + match[4]}
		if strings.HasSuffix(match[1], "tbox") || match[1] == "searchbox" {
			step = []string{"type", "--target", match[2], "text" + strconv.Itoa(a.random.IntN(1000)) + strings.Repeat("\n", a.random.IntN(2))}
		}
		if steps = append(steps, step); destructivePattern.MatchString(match[0]) {
			steps = append(steps, step, step)
		}
	}
	step := []string{"back"}
	if len(steps) > 0 {
		step = steps[a.random.IntN(len(steps))]
	}
	result := a.cli.run(append(step, "--timeout", "2s")...)
	if a.exitCounts[result.exitCode]++; strings.Contains(result.stdout, "dialog accept") {
		a.cli.run("dialog", "accept")
	}
	a.rejectionCount += a.cli.rejectAll()
}
