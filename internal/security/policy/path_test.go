package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	c "example.com/glass/capability"
)

// loadRules loads rules of the form "match key value verdict".
func loadRules(t *testing.T, rules ...string) (p *Policy, dir string) {
	var text strings.Builder
	for _, r := range rules {
		w := strings.Fields(r)
		text.WriteString("[[rule]]\nmatch = '" + w[0] + "'\n" + w[1] + " = '" + w[2] + "'\nverdict = '" + w[3] + "'\n")
	}
	dir = createProject(t, text.String())
	return mustLoad(t, Flags{File: projectFileName}, dir), dir
}

func TestDenyRulesMatchNormalizedURLsAndAllowRulesMatchExactly(t *testing.T) {
	p, _ := loadRules(t,
		"submit url shop.example.com/Admin deny", "submit url shop.example.com/Admin/help allow",
		"submit url shop.example.com/*/delete deny", "submit url shop.example.com/documents/* allow",
		"submit url shop.example.com/cart/* ask", "submit url shop.example.com/cart allow",
		"submit url */private/* deny")
	for path, expected := range map[string]c.Verdict{
		"/Admin": c.Deny, "/admin": c.Deny, "/ADMIN/users": c.Deny, "/admin;v=1": c.Deny, "/x/..;/admin": c.Deny, "/x/..%5Cadmin": c.Deny,
		"/administer": c.Allow, "/Admin/help": c.Allow, "/documents/1": c.Allow, "/documents/1/delete": c.Deny,
		"/cart": c.Allow, "/cart/pay": c.Ask, "/en/private/x": c.Deny, "/en/privateer": c.Allow,
	} {
		assertVerdict(t, p, newPostRequest(shopOrigin+path), expected)
	}
	p, _ = loadRules(t, "submit origin shop.example.com deny", "submit url shop.example.com/search allow")
	for path, expected := range map[string]c.Verdict{"/search": c.Allow, "/search/": c.Allow, "/Search": c.Deny, "/search/buy": c.Deny, "/search;x": c.Deny} {
		assertVerdict(t, p, newPostRequest(shopOrigin+path), expected)
	}
}

func TestPathRules(t *testing.T) {
	p, dir := loadRules(t, "* path private never", "upload path *.pem deny", "upload path /**/*.key deny",
		"upload path invoices/** allow", "upload path drafts deny", "upload path drafts/*.pdf allow")
	for name, expected := range map[string]c.Verdict{
		"private/a/b": c.Never, "Private/a": c.Never, "privateer": c.Allow, "../elsewhere/a.pem": c.Deny, "invoices/a.key": c.Deny,
		"invoices/old/a.PEM": c.Deny, "invoices/a.pdf": c.Allow, "drafts/a.txt": c.Deny, "drafts/a.pdf": c.Allow,
	} {
		assertVerdict(t, p, c.Request{Capability: c.Upload, Path: filepath.Join(dir, name)}, expected)
	}
	requireNoError(t, os.Mkdir(filepath.Join(dir, "private"), 0o755))
	requireNoError(t, os.Symlink("private", filepath.Join(dir, "link")))
	assertVerdict(t, p, c.Request{Action: "navigate", URL: "file://" + dir + "/link/a.html"}, c.Never)
	assertErrorContains(t, p.CheckPath(filepath.Join(dir, "link", "a.png"), "screenshot"), "never allowed", "glass.toml:1")
	requireNoError(t, p.CheckPath(filepath.Join(dir, "a.pdf"), "pdf"))
}

func TestIneffectiveRulesAreRejected(t *testing.T) {
	const deny = "[[rule]]\nverdict = 'deny'\n"
	for text, expected := range map[string]string{
		deny + "match = 'click'\n[[Rule]]\nmatch = 'fill'\nverdict = 'deny'": "spell it one way",
		deny + "match = 'click'\nVerdict = 'allow'":                          "spell it one way",
		deny + "match = 'click'\norigin = ''":                                `"origin" is empty`,
		"preset = ''":                                                        `"preset" is empty`,
		deny + "match = 'submit'\nmethod = 'POST, PUT'":                      "a rule for each",
		deny + "match = 'submit'\nmethod = 'psot'":                           `did you mean "POST"`,
		deny + "match = 'click'\ngraphql = 'Save'":                           "only to match",
		deny + "match = 'submit'\nurl = 'a.test/{id}/items/7'":               "a literal id",
		deny + "match = 'upload'\npath = '$HOME/.ssh/**'":                    "do not expand",
		deny + "match = 'upload'\npath = \"C:\\Users\"":                      "single quotes",
		deny + "match = “click”":                                             "curly quotes",
		"[agent.bot]\n[[rule]]\nmatch = 'evaluate'\nverdict = 'allow'":       "write [[agent.bot.rule]]",
		"[limits]\nread_only = true":                                         "belongs above",
		"[[rule]]\nmatch = 'pdf'\npath = 'a'\nverdict = 'ask'":               "not asked about",
	} {
		p, err := Load(Flags{}, createProject(t, text))
		if err == nil {
			err = p.CheckNames(append(testActions, "pdf"))
		}
		assertErrorContains(t, err, expected)
	}
	p, _ := loadRules(t, "submit method * deny")
	assertVerdict(t, p, newPostRequest(shopOrigin), c.Deny)

	dir := t.TempDir()
	requireNoError(t, os.Symlink("moved.toml", filepath.Join(dir, projectFileName)))
	_, err := Load(Flags{}, dir)
	assertErrorContains(t, err, "is a link to moved.toml")
}

func TestSetDistinguishesSimilarPaths(t *testing.T) {
	p, dir := loadRules(t, "submit url shop.example.com/a_b deny")
	edit, err := p.Set(filepath.Join(dir, projectFileName), Rule{Match: "submit", URL: "shop.example.com/a-b", Verdict: "never"}, testActions)
	requireNoError(t, err)
	requireNoError(t, edit.Apply())
	p = mustLoad(t, Flags{}, dir)
	assertVerdict(t, p, newPostRequest(shopOrigin+"/a_b"), c.Deny)
	assertVerdict(t, p, newPostRequest(shopOrigin+"/a-b"), c.Never)
}
