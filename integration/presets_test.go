package integration

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// presetVerdictTable duplicates the presets on purpose, so that the expected values are independent of the implementation.
const presetVerdictTable = `
capability                 dev   ci    polite hardened      untrusted-mcp
attach                     allow allow allow  deny>ask-once ask
persistent_profile         allow never allow  deny>ask-once never
evaluate                   allow allow allow  deny>ask-once ask
upload                     allow allow allow  deny>ask-once ask
download                   allow allow allow  deny>ask-once ask
screenshot                 allow allow allow  deny>allow    ask
raw_cdp                    allow never never  never         never
read_form_values           allow allow allow  deny>allow    ask
read_sensitive_form_values allow allow allow  never         never
consent_dismissal          allow allow allow  deny>allow    allow
declared_agent_identity    allow allow allow  deny>allow    deny>allow
submit                     allow allow allow  deny>ask-once ask
read_storage               allow allow allow  deny>ask-once ask
expose_secret              allow allow allow  ask           ask
cross_origin_data          allow allow allow  deny>ask-once ask-once
storage_state              allow allow allow  deny>allow    deny>allow`

const everyCapabilityPage = `<title>Cells</title><script>document.cookie = "flavour=mint"</script>
<label>Name <input value="Ada"></label>
<label>File <input type="file" onchange="document.querySelector('h1').textContent = 'got ' + this.files[0].size"></label>
<label>Echo <input oninput="document.querySelector('h1').textContent = 'changed'"></label>
<h1>Nothing yet</h1><a href="/report.bin" download>Report</a>
<form method="post" action="/order"><button>Order</button></form>
<div id="onetrust-banner-sdk">We use cookies.
<button id="onetrust-reject-all-handler" onclick="this.parentNode.remove(); new Image().src = '/consented'">Reject all</button></div>`

// A capabilityProbe exercises one capability, and reports whether its effect occurred.
type capabilityProbe func(cli *cliRunner, site *testSite) (result commandResult, occurred bool)

func newOutputProbe(text string, args ...string) capabilityProbe {
	return func(cli *cliRunner, site *testSite) (commandResult, bool) {
		result := cli.run(append(slices.Clone(args), "--url", site.URL)...)
		return result, strings.Contains(result.stdout+result.stderr, text)
	}
}

func newFileProbe(name string, args ...string) capabilityProbe {
	return func(cli *cliRunner, site *testSite) (commandResult, bool) {
		result := cli.run(append(slices.Clone(args), "--url", site.URL)...)
		_, err := os.Stat(filepath.Join(cli.dir, name))
		return result, err == nil
	}
}

func newRequestProbe(path string, args ...string) capabilityProbe {
	return func(cli *cliRunner, site *testSite) (commandResult, bool) {
		result := cli.run(append(slices.Clone(args), "--url", site.URL)...)
		return result, len(site.requestsTo(path)) > 0
	}
}

var capabilityProbes = map[string]capabilityProbe{
	"evaluate":                   newOutputProbe("Cells", "evaluate", "document.title"),
	"upload":                     newOutputProbe("got 5", "upload", "label=File", "note.txt"),
	"download":                   newFileProbe("report.bin", "download", "Report"),
	"screenshot":                 newFileProbe("page.png", "screenshot", "page.png"),
	"raw_cdp":                    newOutputProbe("protocolVersion", "cdp", "Browser.getVersion", "{}"),
	"read_form_values":           newOutputProbe("Ada", "value", "label=Name"),
	"read_sensitive_form_values": newOutputProbe("open-sesame", "value", "label=Password"),
	"consent_dismissal":          newRequestProbe("/consented", "dismiss-consent"),
	"submit":                     newRequestProbe("/order", "click", "Order"),
	"read_storage":               newOutputProbe("flavour", "cookies"),
	"expose_secret": func(cli *cliRunner, site *testSite) (commandResult, bool) {
		result := cli.withSecret(site).run("fill", "label=Echo", "--from-secret", "PASSWORD", "--url", site.URL)
		return result, strings.Contains(result.stdout, "changed")
	},
	"cross_origin_data": func(cli *cliRunner, site *testSite) (commandResult, bool) {
		signedInSite := newTestSite(cli.t, pages{"/": `<iframe src="` + site.URL + `"></iframe>`})
		result := cli.run("fill", "label=Echo", "private", "--url", signedInSite.URL+"/?token=1")
		return result, strings.Contains(result.stdout, "changed")
	},
	"storage_state": func(cli *cliRunner, site *testSite) (commandResult, bool) {
		result := cli.run("--storage-state", cli.writeFile("cookies.txt", "127.0.0.1\tFALSE\t/\tFALSE\t0\timported\t1"), "navigate", site.URL)
		return result, slices.ContainsFunc(site.requestsTo("/"), func(r recordedRequest) bool { return r.header.Get("Cookie") == "imported=1" })
	},
	"persistent_profile": func(cli *cliRunner, _ *testSite) (commandResult, bool) {
		result := cli.run("--profile", "kept", "navigate", "about:blank")
		return result, strings.Contains(cli.mustRun("profiles").stdout, "kept")
	},
	"declared_agent_identity": func(cli *cliRunner, site *testSite) (commandResult, bool) {
		cli.run("identity", "new", "bot.key")
		result := cli.run("identity", "sign", "bot.key", site.URL)
		return result, strings.Contains(result.stdout, "sig1=")
	},
	// The site simulates Chrome's debugging port, because the capability gates the connection.
	"attach": func(cli *cliRunner, site *testSite) (commandResult, bool) {
		result := cli.run("--attach", "--endpoint", strings.TrimPrefix(site.URL, "http://"), "navigate", "about:blank")
		reached := len(site.requestsTo("/json/version")) > 0
		if reached && result.exitCode == 1 {
			result.exitCode = 0
		}
		return result, reached
	},
}

func TestPresetVerdicts(t *testing.T) {
	t.Parallel()
	rows := strings.Split(strings.TrimSpace(presetVerdictTable), "\n")
	for column, preset := range strings.Fields(rows[0])[1:] {
		t.Run(preset, func(t *testing.T) {
			t.Parallel()
			var allowFlags []string
			for _, row := range rows[1:] {
				if cells := strings.Fields(row); !strings.HasPrefix(cells[column+1], "never") {
					allowFlags = append(allowFlags, "--policy-allow", cells[0])
				}
			}
			baseline := newCLIRunner(t).withPreset(preset)
			baseline.writeFile("note.txt", "hello")
			shared := baseline.withFlags(allowFlags...).withSession("cells") // one Chrome for most of the column
			for _, row := range rows[1:] {
				cells := strings.Fields(row)
				t.Run(cells[0], func(t *testing.T) {
					checkPresetVerdict(baseline.withTest(t), shared.withTest(t), cells[0], preset, cells[column+1])
				})
			}
		})
	}
}

// checkPresetVerdict probes capability with baseline, which has no --policy-allow flag, and with overridden, which has all.
func checkPresetVerdict(baseline, overridden *cliRunner, capability, preset, cell string) {
	t, page := baseline.t, everyCapabilityPage
	confirm, allow := []string{"--policy-confirm", capability}, []string{"--policy-allow", capability}
	switch capability {
	case "attach": // A strict preset attaches only with public literals on its list. Nothing is sent to this one.
		baseline = newCLIRunner(t).withFlags("--policy", preset, "--policy-allow-host", "93.184.215.14")
		overridden = baseline.withFlags(allow...)
	case "read_sensitive_form_values": // Such a field must not share a session with evaluate.
		page = `<label>Password <input type="password" value="open-sesame"></label>`
		fallthrough
	case "persistent_profile", "declared_agent_identity", "raw_cdp", "expose_secret", "cross_origin_data", "storage_state":
		overridden = baseline.withFlags(allow...)
	}
	site := newTestSite(t, pages{"/": page, "/order": "Thanks"})
	site.HandleFunc("/report.bin", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "report") })
	runProbe := func(cli *cliRunner, code int) {
		t.Helper()
		result, occurred := capabilityProbes[capability](cli, site)
		if result.assertExitCode(code); occurred != (code == 0) {
			t.Fatalf("effect occurred: %v, after %s", occurred, result)
		}
	}
	assertShownVerdict := func(cli *cliRunner, expected string) {
		t.Helper()
		view := decodeJSON[struct {
			Capabilities map[string]struct{ Verdict string }
		}](cli.mustRun("policy", "show", "--json"))
		if actual := view.Capabilities[capability].Verdict; actual != expected {
			t.Errorf("policy show reports %s, expected %s", actual, expected)
		}
	}
	verdict, overriddenVerdict, denied := strings.Cut(cell, ">")
	if assertShownVerdict(baseline, verdict); denied {
		runProbe(baseline.withFlags(confirm...), 3)
		verdict = overriddenVerdict
	}
	switch assertShownVerdict(overridden, verdict); verdict {
	case "never":
		runProbe(overridden.withFlags(confirm...).withFlags("--force"), 3)
	case "allow":
		runProbe(overridden, 0)
	default:
		runProbe(overridden, 4)
		runProbe(overridden.withFlags(confirm...), 0)
	}
}
