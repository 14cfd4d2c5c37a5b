package integration

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const modulePrefix = "example.com/glass/"

// importLayer maps each package to the packages of this module that it may
// import, as space-separated path.Match patterns.
type importLayer map[string]string

// alwaysAllowed may be imported by every package.
const alwaysAllowed = "internal/base/*"

// domainPackages are the public packages that do not depend on Chrome.
const domainPackages = " extract outline preset robots capability hostguard storagestate"

// importLayers lists every package, from the top layer to the bottom. No import
// may point to a higher layer. Test files are exempt.
var importLayers = []importLayer{
	{
		"cmd/glass":       "internal/frontend/cli",
		"bench":           "bench/site bench/framework internal/action hostguard",
		"bench/framework": "",
		"bench/site":      "",
		"bench/colly":     "",
	},
	{
		"internal/frontend/cli":       "internal/frontend/* internal/job/* internal/session internal/action internal/app internal/security/* browser" + domainPackages,
		"internal/frontend/daemon":    "internal/job/script internal/session internal/action internal/app browser" + domainPackages,
		"internal/frontend/dashboard": "internal/frontend/daemon internal/job/admin internal/security/* browser capability hostguard",
		"internal/frontend/mcp":       "internal/session internal/action internal/app internal/security/* browser" + domainPackages,
		"internal/frontend/cdpproxy":  "capability internal/session internal/action internal/app browser hostguard",
	},
	{
		"internal/job/admin":  "internal/action internal/security/*" + domainPackages,
		"internal/job/crawl":  "internal/job/scrape internal/session internal/action internal/app browser" + domainPackages,
		"internal/job/doctor": "internal/app browser internal/security/masterkey" + domainPackages,
		"internal/job/scrape": "internal/session internal/action internal/app internal/security/redact browser" + domainPackages,
		"internal/job/script": "internal/session internal/action internal/app internal/security/redact browser" + domainPackages,
	},
	{"internal/session": "internal/action internal/app internal/security/* browser" + domainPackages},
	{"internal/action": "internal/app internal/security/* browser" + domainPackages},
	{"internal/app": "internal/security/* browser" + domainPackages},
	{
		"internal/security/audit":      "internal/security/store capability",
		"internal/security/grants":     "internal/security/audit internal/security/store capability",
		"internal/security/identity":   "hostguard",
		"internal/security/killswitch": "",
		"internal/security/masterkey":  "",
		"internal/security/policy":     "internal/security/masterkey preset capability hostguard",
		"internal/security/redact":     "",
		"internal/security/secret":     "capability internal/security/redact",
		"internal/security/store":      "internal/security/masterkey capability",
		"internal/security/workspace":  "capability",
	},
	{
		"browser": "browser/internal/*" + domainPackages,
	},
	{
		"browser/internal/capture":  "browser/internal/snapshot browser/internal/enforce browser/internal/page browser/internal/injected browser/internal/cdpclient outline capability",
		"browser/internal/relay":    "browser/internal/enforce browser/internal/page browser/internal/cdpclient capability hostguard",
		"browser/internal/input":    "browser/internal/snapshot browser/internal/enforce browser/internal/page browser/internal/injected browser/internal/cdpclient outline capability",
		"browser/internal/snapshot": "extract browser/internal/enforce browser/internal/page browser/internal/injected browser/internal/cdpclient outline capability",
	},
	{"browser/internal/enforce": "browser/internal/enforce/classify browser/internal/page browser/internal/injected browser/internal/cdpclient robots capability hostguard"},
	{"browser/internal/page": "browser/internal/injected browser/internal/cdpclient robots capability hostguard"},
	{
		"browser/internal/cdpclient":        "capability",
		"browser/internal/enforce/classify": "capability",
		"browser/internal/injected":         "capability",
		"browser/internal/injected/bundle":  "",
		"browser/internal/launcher":         "browser/internal/launcher/nsexec browser/internal/cdpclient capability hostguard",
		"browser/internal/launcher/nsexec":  "",
	},
	{
		"extract": "",
		"outline": "",
	},
	{
		"capability":   "",
		"hostguard":    "",
		"preset":       "capability",
		"storagestate": "",
		"robots":       "hostguard",
	},
	{
		"internal/base/cdptest":      "",
		"internal/base/cmdline":      "",
		"internal/base/credential":   "",
		"internal/base/endpoint":     "",
		"internal/base/exitcode":     "",
		"internal/base/fileio":       "",
		"internal/base/loopback":     "",
		"internal/base/origin":       "",
		"internal/base/httplistener": "",
		"internal/base/pdftext":      "",
		"internal/base/remedy":       "",
		"internal/base/sanitize":     "",
		"internal/base/statedir":     "",
		"internal/base/suggest":      "",
		"internal/base/textfile":     "",
		"internal/base/version":      "",
	},
}

// findLayerIndex returns the index in importLayers of packagePath, or -1.
func findLayerIndex(packagePath string) int {
	return slices.IndexFunc(importLayers, func(layer importLayer) bool {
		_, found := layer[packagePath]
		return found
	})
}

// checkImport returns an error unless importLayers allows importer, which it lists, to import imported.
func checkImport(importer, imported string) error {
	index := findLayerIndex(importer)
	if importedIndex := findLayerIndex(imported); 0 <= importedIndex && importedIndex < index {
		return fmt.Errorf("imports %s, which is in a higher layer", imported)
	}
	for pattern := range strings.FieldsSeq(importLayers[index][importer] + " " + alwaysAllowed) {
		if matched, err := path.Match(pattern, imported); matched || err != nil {
			return err
		}
	}
	return fmt.Errorf("imports %s, which importLayers does not allow for %s", imported, importer)
}

// readSourceFiles returns the module's non-test Go files by path, regardless of their build constraints.
func readSourceFiles(t *testing.T) map[string][]byte {
	t.Helper()
	sources := map[string][]byte{}
	err := walkModule(func(name string) (err error) {
		if path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") && !strings.Contains(name, "/testdata/") {
			sources[name], err = fs.ReadFile(moduleFS, name)
		}
		return err
	})
	if err != nil || len(sources) == 0 {
		t.Fatalf("read %d source files: %v", len(sources), err)
	}
	return sources
}

func TestImportAllowlist(t *testing.T) {
	t.Parallel()
	for name, source := range readSourceFiles(t) {
		importer := path.Dir(name)
		if findLayerIndex(importer) < 0 {
			t.Errorf("%s: add package %s to importLayers", name, importer)
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range file.Imports {
			if imported, inModule := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), modulePrefix); inModule {
				if err := checkImport(importer, imported); err != nil {
					t.Errorf("%s %v", name, err)
				}
			}
		}
	}
}

// TestRestrictedAPIs verifies that no code can bypass the gate or the host guard.
func TestRestrictedAPIs(t *testing.T) {
	t.Parallel()
	rules := []struct {
		description     string
		pattern         *regexp.Regexp
		allowedPrefixes []string
	}{
		{"chromedp.Run", regexp.MustCompile(`chromedp\.(Run|Do)\b`), nil},
		{"a CDP transport", regexp.MustCompile(`chromedp\.(New\w+|Transport|PipeConn)|chromedp/remote`), []string{"browser/internal/cdpclient/"}},
		{"a default HTTP client", regexp.MustCompile(`http\.(Get|Post|Head|DefaultClient|DefaultTransport)\b`), nil},
		{"an HTTP transport", regexp.MustCompile(`&http\.Transport\{`), []string{"hostguard/", "browser/internal/cdpclient/attach.go"}},
		{"a dial", regexp.MustCompile(`\b(net|tls)\.Dial`), []string{"hostguard/", "internal/frontend/daemon/", "internal/base/loopback/"}},
	}
	for name, source := range readSourceFiles(t) {
		for _, rule := range rules {
			allowed := slices.ContainsFunc(append(rule.allowedPrefixes, "bench/"), func(prefix string) bool { return strings.HasPrefix(name, prefix) })
			if !allowed && rule.pattern.Match(source) {
				t.Errorf("%s uses %s, which is allowed only in %q", name, rule.description, rule.allowedPrefixes)
			}
		}
	}
}

func TestArchitecturePageNamesEveryPackage(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	for name := range readSourceFiles(t) {
		if directory := path.Dir(name); !strings.Contains(string(page), "`"+directory+"`") {
			t.Errorf("docs/architecture.md does not name %s, the package of %s", directory, name)
		}
	}
}
