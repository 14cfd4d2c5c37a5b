package site

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
)

const vocabulary = `the of and to in a is that for with as by on from at was were which their between during after before
harbour vessel current northern survey channel island winter cargo bridge station council record century railway
engine signal weather market village company museum measure passage coastal timber granite lantern compass anchor
built opened carried crossed reported followed replaced remained became moved early later small large several other`

// textGenerator generates seeded pseudo-English text.
type textGenerator struct {
	*rand.Rand
	dictionary []string
}

func newTextGenerator(seed int) textGenerator {
	return textGenerator{rand.New(rand.NewPCG(uint64(seed), 1)), strings.Fields(vocabulary)}
}

func (generator textGenerator) generateWords(n int) string {
	words := make([]string, n)
	for i := range words {
		words[i] = generator.dictionary[generator.IntN(len(generator.dictionary))]
	}
	return strings.Join(words, " ")
}

// generateMarkedWords appends a random number to n words, so that their omission is detectable.
func (generator textGenerator) generateMarkedWords(n int) string {
	return fmt.Sprint(generator.generateWords(n), " ", 10000+generator.IntN(90000))
}

func (generator textGenerator) generateLink() string {
	return fmt.Sprintf(`<a href="/wiki/%s_%d"><span>%s</span></a>`, generator.generateWords(1), generator.IntN(1000), generator.generateWords(2))
}

// generateArticle returns an encyclopedia-style page: menus, linked paragraphs, tables and lists.
func generateArticle(seed int) []byte {
	generator, page := newTextGenerator(seed), &bytes.Buffer{}
	writeList := func(itemCount int) {
		page.WriteString("<ul>")
		for range itemCount {
			fmt.Fprintf(page, "<li>%s %s", generator.generateLink(), generator.generateMarkedWords(3))
		}
		page.WriteString("</ul>")
	}
	fmt.Fprintf(page, `<!doctype html><title>%s</title><link rel=icon href="data:,">
<header><input type=search aria-label=Search><button>Search</button></header><nav>`, generator.generateWords(3))
	writeList(40)
	fmt.Fprintf(page, "</nav><main><h1>%s</h1>", generator.generateMarkedWords(3))
	for section := range 12 + 9*seed {
		fmt.Fprintf(page, "<section><h2>%s</h2><div hidden>%s</div>", generator.generateMarkedWords(3), generator.generateWords(30))
		for range 4 {
			page.WriteString("<div><p>")
			for range 4 {
				fmt.Fprintf(page, "%s %s <em>%s</em>. ", generator.generateWords(12), generator.generateLink(), generator.generateWords(2))
			}
			fmt.Fprintf(page, "%s</p></div>", generator.generateMarkedWords(6))
		}
		if section%3 == 0 {
			page.WriteString("<table><tr><th>Name<th>Place<th>Count")
			for range 12 {
				fmt.Fprintf(page, "<tr><td>%s<td>%s<td>%s", generator.generateLink(), generator.generateWords(2), generator.generateMarkedWords(0))
			}
			page.WriteString("</table>")
		}
		writeList(5)
		fmt.Fprintf(page, "<button>%s</button></section>", generator.generateMarkedWords(2))
	}
	page.WriteString("</main><footer>")
	writeList(30)
	return page.Bytes()
}
