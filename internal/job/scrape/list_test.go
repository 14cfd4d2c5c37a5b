package scrape

import (
	"slices"
	"strings"
	"testing"

	"example.com/glass/internal/action"
)

func TestParseListFormats(t *testing.T) {
	expected := []string{"https://a.example/1", "https://b.example/x,y"}
	for name, text := range map[string]string{
		"plain":              "https://a.example/1\nhttps://b.example/x,y",
		"no scheme":          "a.example/1\nB.EXAMPLE/x,y\n",
		"comments":           "# shops\n\n  https://a.example/1  # the first, and best\n\t\nhttps://b.example/x,y\u00a0\n",
		"header":             "URL\nhttps://a.example/1\nhttps://b.example/x,y\n",
		"unknown header":     "Seiten\nhttps://a.example/1\nhttps://b.example/x,y\n",
		"quoted":             "\"url\"\n\"https://a.example/1\"\n\"https://b.example/x,y\"\n",
		"column":             "name,url,image\n\"A, Inc\",a.example/1,https://c.example\n\"two\nlines\",\"https://b.example/x,y\",\n,,\n",
		"semicolons":         "sep=;\nPreis;Seite\n1.50;https://a.example/1\n2,00;https://b.example/x,y\n",
		"tabs and no header": "A\thttps://a.example/1\n\thttps://b.example/x,y\n",
		"empty columns":      "https://a.example/1;;\nhttps://b.example/x,y;;\n",
		"title above":        "Shops, January\n\nname;url\nA;https://a.example/1\nB;https://b.example/x,y\n",
	} {
		list, err := ParseList(text, "list", "")
		if err != nil || !slices.Equal(list.URLs, expected) {
			t.Errorf("%s: got %q, %v", name, list.URLs, err)
		}
	}
	list, err := ParseList("from,to\nhttps://a.example,https://b.example\n", "list", "TO")
	if err != nil || !slices.Equal(list.URLs, []string{"https://b.example/"}) {
		t.Errorf("--column: got %q, %v", list.URLs, err)
	}
}

func TestParseListErrorsNameLine(t *testing.T) {
	for text, expected := range map[string]string{
		"":                                    "holds no URL",
		"url\n":                               "a header and no URL",
		"a.example\n\noops\n":                 `line 3: "oops"`,
		"htp://a.example\nb.example":          "line 1",
		"a.example\njavascript:alert(1)":      "line 2",
		"a.example\nada@example.com":          "line 2",
		"a.example\n12.50":                    "line 2",
		"https://a.example https://b.example": "several URLs",
		"a.example/1,Tea\nb.example/2,Cake":   "add a header line",
		"from,to\na.example,b.example":        "--column",
		"url,name\na.example/x,y,Tea":         "line 2: it has 3 cells",
		"name,url\n\"Tea,a.example\nB,b.test": "line 2: a quotation mark",
		"name,url\nA,a.example\nB,\n":         "line 3: its URL is empty",
		"a.example\nb.example/caf\ufffd":      "save the file as UTF-8",
	} {
		if _, err := ParseList(text, "list", ""); err == nil || !strings.Contains(action.ClassifyError(err).Message, expected) {
			t.Errorf("%q: got %v, expected %q", text, err, expected)
		}
	}
}

func FuzzParseList(f *testing.F) {
	f.Add("name;url\n\"a\n\";a.example\n# c\n")
	f.Add("\ta.example,b\n")
	f.Fuzz(func(t *testing.T, text string) {
		list, err := ParseList(text, "list", "")
		if err == nil && (len(list.URLs) == 0 || slices.Contains(list.URLs, "")) {
			t.Errorf("accepted %q as %q", text, list.URLs)
		}
	})
}

func formatList(list List) (text string) {
	for i, rawURL := range list.URLs {
		if text += rawURL + " "; list.Kept != nil {
			text += string(Record(list.Kept[i]).AppendLine(nil))
		}
	}
	return text
}

func TestParseJSONLinesAndKeptColumns(t *testing.T) {
	const rows = `{"url":"https://a.example/","id":1,"link":"https://a.example/1","all":["https://b.example/","https://c.example/"]}

{"url":"https://a.example/","id":12345678901234567890,"link":null,"all":[]}`
	for _, c := range []struct {
		text, column string
		keep         []string
		expected     string
	}{
		{rows, "", nil, "https://a.example/ "},
		{rows, "LINK", nil, "https://a.example/1 "},
		{rows, "all", nil, "https://b.example/ https://c.example/ "},
		{rows, "", []string{"id"}, "https://a.example/ {\"id\":1}\nhttps://a.example/ {\"id\":12345678901234567890}\n"},
		{"SKU;url;note\n007;a.example;\"12\"\" disc\"\n8;b.example\n", "", []string{"sku", "note"},
			"https://a.example/ {\"sku\":\"007\",\"note\":\"12\\\" disc\"}\nhttps://b.example/ {\"sku\":\"8\",\"note\":\"\"}\n"},
		{"url,note\na.example,\"one\n\n# two\"\n", "", []string{"note"}, "https://a.example/ {\"note\":\"one\\n\\n# two\"}\n"},
		{rows, "lnk", nil, `"link"`},
		{rows, "id", nil, "line 1: \"id\" must be a string"},
		{rows, "", []string{"di"}, `"di"`},
		{rows + "\n{\"url\":", "", nil, "line 4: it is not valid JSON Lines"},
		{`[{"url":"a.example"}]`, "", nil, "is a JSON array"},
		{"a.example\n", "", []string{"id"}, "add a header line"},
	} {
		list, err := ParseList(c.text, "list", c.column, c.keep...)
		if err == nil && formatList(list) != c.expected || err != nil && !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%.30q, column %q, keep %q: got %q, %v, expected %q", c.text, c.column, c.keep, formatList(list), err, c.expected)
		}
	}
}
