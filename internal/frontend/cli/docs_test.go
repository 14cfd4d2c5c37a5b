package cli

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"example.com/glass/capability"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/cmdline"
	"example.com/glass/preset"
)

var update = flag.Bool("update", false, "rewrite the generated docs")

func TestGeneratedDocs(t *testing.T) {
	for path, expected := range map[string]string{"../../../docs/reference.md": renderReference(t), "../../../docs/presets.md": renderPresetTable()} {
		if *update {
			if err := os.WriteFile(path, []byte(expected), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(path); string(got) != expected {
			t.Errorf("%s is stale; run `make docs`", path)
		}
	}
}

const generatedNotice = "<!-- Generated from the code by `make docs`. -->\n\n"

func renderReference(t *testing.T) string {
	var page strings.Builder
	page.WriteString(generatedNotice + "# Reference\n\n" +
		"`glass [flags] ACTION [arguments]`. Flags are accepted before and after the action; every argument after `--` is positional.\n" +
		"Results go to stdout, and progress and warnings to stderr. With no action, glass checks its flags and prints the policy.\n\n" +
		"Exit codes: 0 success, 1 failure, 2 usage or configuration error, 3 denied by policy, 4 needs confirmation.\n" +
		"With `--json`, a failure is `{\"error\": {\"code\", \"reason\", \"message\", \"flags\"}}`: `code` is the exit code, `reason` a stable [reason code](#reason-codes), and `flags` the arguments that a retry needs.\n\n" +
		"Each action is also a script line and an MCP tool. Tool and input names have `_` for `-`.\n\n## Flags\n")
	for _, group := range listFlagGroups() {
		fmt.Fprintf(&page, "\n### Flags: %s\n", group.Name)
		writeFlagTable(&page, group)
	}
	group := ""
	for _, c := range listCommands() {
		if c.group == "" {
			continue
		}
		described := c.describe()
		a, err := action.Lookup(c.name)
		if kind := map[bool]string{true: "Actions", false: "Commands"}[err == nil]; c.group != group {
			group = c.group
			fmt.Fprintf(&page, "\n## %s: %s\n", kind, group)
		}
		fmt.Fprintf(&page, "\n### `%s`\n\n%s.", described.UsageText, c.summary)
		if err == nil {
			fmt.Fprintf(&page, " Zone: %s.", a.Zone)
			if a.RequiredCapability != "" {
				fmt.Fprintf(&page, " Needs `%s`.", a.RequiredCapability)
			}
		}
		page.WriteString("\n")
		if c.example != "" {
			fmt.Fprintf(&page, "\n    glass %s\n", c.example)
		}
		writeFlagTable(&page, described)
	}
	page.WriteString("\n## Reason codes\n\n| `reason` | meaning |\n|---|---|\n")
	source, err := os.ReadFile("../../base/remedy/reason.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile(`= "(\w+)" +// (.+)`).FindAllSubmatch(source, -1) {
		fmt.Fprintf(&page, "| `%s` | %s |\n", match[1], match[2])
	}
	return page.String()
}

func writeFlagTable(page *strings.Builder, c *cli.Command) {
	if len(c.Flags) > 0 {
		page.WriteString("\n| input | meaning |\n|---|---|\n")
	}
	cell := strings.NewReplacer("|", `\|`).Replace
	for _, commandFlag := range c.Flags {
		f := commandFlag.(*cmdline.Flag)
		note := ""
		if f.NotForMCP {
			note = " (not over MCP)"
		}
		fmt.Fprintf(page, "| `%s` | %s |\n", cell(f.Synopsis()), strings.TrimSpace(cell(f.Description())+note))
	}
}

var capabilityDescriptions = map[capability.Capability]string{
	capability.Attach:                  "`--attach`",
	capability.PersistentProfile:       "`--profile NAME`",
	capability.Evaluate:                "your own JavaScript, `javascript:` and `data:` URLs included",
	capability.Upload:                  "handing a local file to a page",
	capability.Download:                "saving a page's file",
	capability.Screenshot:              "an image or a PDF of a page",
	capability.RawCDP:                  "the `cdp` action, and any method that glass does not list",
	capability.ReadFormValues:          "what ordinary fields hold",
	capability.ReadSensitiveFormValues: "what password, card and one-time-code fields hold",
	capability.ConsentDismissal:        "`dismiss-consent`",
	capability.DeclaredAgentIdentity:   "`identity` and `--identity`",
	capability.Submit:                  "a request or WebSocket that can change state on a server",
	capability.ReadStorage:             "`cookies` and `storage`",
	capability.CrossOriginData:         "text for another site, once a signed-in page has been read",
	capability.StorageState:            "`--storage-state` and `state save`",
}

func renderPresetTable() string {
	var page strings.Builder
	page.WriteString(generatedNotice + "# Presets\n\nChoose one with `--policy NAME`; the default is `dev`. " +
		"\"deny → X\" is denied until `--policy-allow CAPABILITY`, and X after it.\n" +
		"[Policy](policy.md) explains the verdicts, and the [threat model](threat-model.md) the reasons.\n\n")
	fmt.Fprintf(&page, "| capability | gates | `%s` |\n|---|---%s|\n", strings.Join(preset.Names(), "` | `"), strings.Repeat("|---", len(preset.Names())))
	for _, c := range capability.All() {
		fmt.Fprintf(&page, "| `%s` | %s |", c, capabilityDescriptions[c])
		for _, name := range preset.Names() {
			p, _ := preset.Lookup(name)
			request := capability.Request{Capability: c}
			fmt.Fprintf(&page, " %s", p.Decide(request).Verdict)
			if allowing, changed := p.Allowing(c); changed {
				fmt.Fprintf(&page, " → %s", allowing.Decide(request).Verdict)
			}
			page.WriteString(" |")
		}
		page.WriteString("\n")
	}
	return page.String()
}
