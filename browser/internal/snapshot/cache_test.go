package snapshot_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"example.com/glass/browser"
	"example.com/glass/outline"
)

// buildLargePage has 40 sections, each of which varies the same parts.
func buildLargePage() string {
	var page strings.Builder
	page.WriteString(`<!doctype html><input type=checkbox id=switch aria-label=Switch><style id=sheet>
		.gone { display: none } .faint { opacity: 0 } .veiled { visibility: hidden } .blank { color: white } .hand { cursor: pointer }
		.short { height: 20px; overflow: hidden } .parked { position: absolute; left: -9999px } .kept { white-space: pre }
	</style><main>`)
	for i := range 40 {
		fmt.Fprintf(&page, `<section id=s%[1]d><h2 id=h%[1]d>Part %[1]d</h2>`, i)
		for row := range 12 {
			fmt.Fprintf(&page, `<p>Row <b>%d.%d</b>  of <a href=/%[1]d>many</a> <i>words</i></p> between `, i, row)
		}
		fmt.Fprintf(&page, `<ol><li>One<li><b>Two</b><li>Three<li>Four</ol><table><tr><td rowspan=2>A<td>B<tr><td><button>C %d</button></table>`, i)
		page.WriteString([]string{
			`<p>Not <b class=gone>gone</b> <b>at</b> <b>all</b></p>`, `<p class=faint>Faint</p>`, `<p><span class=veiled>Veiled</span> plain</p>`, `<p class=blank>Blank</p>`,
			`<p class=parked>Parked</p>`, `<details><summary>More</summary>Folded</details>`, `<label>Field <input></label>`,
			`<div class=short><p>Top</p><p>Cut</p><p>off</p></div>`, `<p><button aria-labelledby=h0>?</button></p>`,
			`<div><template shadowrootmode=open><p>In <b>a</b> <b>shadow</b> <b>root</b></p><slot></slot></template><p>Slotted</p></div>`,
		}[i%10] + `</section>`)
	}
	return page.String()
}

// assertMatchesUncached compares a snapshot with that of the root element, which skips nothing.
// It returns the share of the ranges that the snapshot skipped.
func (p testTab) assertMatchesUncached(read func(context.Context) (*outline.Outline, error), after string) (skipped float64) {
	p.Helper()
	before := p.reader.CachedRanges()
	actual := p.mustOutline(read(p.Context()))
	for id := range p.reader.CachedRanges() {
		if _, cached := before[id]; cached {
			skipped += 1 / float64(len(p.reader.CachedRanges()))
		}
	}
	if expected := p.mustOutline(p.tab.Outline(p.Context(), browser.OutlineOptions{Region: browser.MustTarget("css=html")})); actual.String() != expected.String() {
		p.Fatalf("after %s, the snapshot lacks this change:\n%s", after, outline.Diff(actual, expected))
	}
	return skipped
}

func TestRangeCacheMissesNoMutation(t *testing.T) {
	t.Parallel()
	p, random := openPage(t, buildLargePage()), rand.New(rand.NewPCG(8, 8))
	mutations := []string{
		`a.remove()`, `a.textContent = "Rewritten"`, `a.append("appended")`, `a.before("before")`, `a.after(b.cloneNode(true))`,
		`a.contains(b) || b.contains(a) || a.before(b)`, `a.firstChild?.nodeType === 3 && (a.firstChild.data = "Edited")`,
		`a.previousSibling?.nodeType === 3 && (a.previousSibling.data = "Loose")`, `a.nextSibling?.remove()`,
		`a.className = CLASS`, `a.closest("section").className = CLASS`, `a.closest("section").className = ""`, `a.role = "button"`,
		`h0.textContent += "!"`, `document.querySelector("section input").value += "x"`, `a.scrollIntoView()`,
		`s9.lastChild.shadowRoot?.firstChild.append("!")`,
		`const next = a.nextSibling, parent = a.parentNode; a.remove(); await new Promise(r => setTimeout(r)); a.append("away"); parent.insertBefore(a, next)`,
	}
	classes := []string{"gone", "faint", "veiled", "blank", "hand", "short", "parked", "kept"}
	const rounds = 90
	skipped := 0.0
	for round := range rounds {
		mutation := strings.ReplaceAll(mutations[round%len(mutations)], "CLASS", `"`+classes[random.IntN(len(classes))]+`"`)
		p.evaluate(fmt.Sprintf(`async () => { const all = document.querySelectorAll("section :not(h2,label,input,div)"), a = all[%d %% all.length], b = all[%d %% all.length]; %s }`,
			random.Uint32(), random.Uint32(), mutation))
		read := p.reader.ReadForDiff
		if random.IntN(4) == 0 {
			read = p.readOutline
		}
		skipped += p.assertMatchesUncached(read, fmt.Sprint("round ", round, ": ", mutation)) / rounds
	}
	if skipped < 0.5 {
		t.Errorf("only %.0f%% of the ranges were skipped", 100*skipped)
	}
}

func TestRangeCacheMissesNoStyleChange(t *testing.T) {
	t.Parallel()
	p := openPage(t, buildLargePage())
	for _, rule := range []string{
		`.gone { display: block; position: fixed; top: 0 }`, `.faint { opacity: 1 }`, `.veiled { visibility: visible }`, `.blank { color: black }`,
		`.parked { left: 0 }`, `.short { overflow: visible }`, `#s30 p:nth-child(5) { display: none }`, `{ opacity: 0 }`,
		`#s30 { height: 60px; overflow: hidden }`, `#s0 b { opacity: 0 }`,
	} {
		p.evaluate(fmt.Sprintf(`() => { sheet.sheet.insertRule(":checked ~ main %s"); window.switch.checked = false }`, rule))
		p.mustOutline(p.readOutline(p.Context()))
		change, err := p.tab.Watch(p.Context(), func(ctx context.Context) error {
			return p.tab.Click(ctx, browser.MustTarget("Switch"), browser.ClickOptions{})
		})
		if err != nil || !strings.Contains(change.Diff, "\n") {
			t.Errorf("%s changed only %q: %v", rule, change.Diff, err)
		}
		p.assertMatchesUncached(p.reader.ReadForDiff, rule)
		p.evaluate(`() => sheet.sheet.deleteRule(0)`)
	}
}

func TestOutlineReusesRangesOnlyWithoutRestyle(t *testing.T) {
	t.Parallel()
	p := openPage(t, buildLargePage())
	if skipped := p.assertMatchesUncached(p.readOutline, "nothing"); skipped < 0.99 {
		t.Errorf("only %.0f%% of the ranges of an unchanged page were skipped", 100*skipped)
	}
	for _, code := range []string{
		`sheet.sheet.insertRule("#s30 b { color: white }")`,
		`s31.querySelector("b").animate({ opacity: [0, 0] }, 1e6)`,
		`s32.querySelector("p").attachShadow({ mode: "open" }).append("Late root")`,
		`s33.querySelector("a").ariaLabel = "Renamed"`,
	} {
		p.reload()
		p.evaluate("() => { " + code + " }")
		p.mustOutline(p.reader.ReadForDiff(p.Context()))
		p.assertMatchesUncached(p.readOutline, code)
	}
}

func TestMissingRangesAreReadAgain(t *testing.T) {
	t.Parallel()
	p := openPage(t, buildLargePage())
	clear(p.reader.CachedRanges())
	p.assertMatchesUncached(p.reader.ReadForDiff, "the ranges were lost")
}

func TestAbandonedSnapshotHidesNoClosedRoot(t *testing.T) {
	t.Parallel()
	p := openPage(t, `<p>Outside</p>`)
	// Chrome runs commands in order, so the snapshot waits behind this one.
	tab := p.reader.Tab()
	tab.Send(runtime.Evaluate, runtime.EvaluateParams{Expression: `
		document.body.appendChild(document.createElement("div")).attachShadow({mode: "closed"}).innerHTML = "<p>Inside";
		for (const end = Date.now() + 1000; Date.now() < end;);`})
	_, err := tab.Run(t.Context(), func(ctx context.Context) (*outline.Outline, error) {
		ctx, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
		defer cancel()
		return p.readOutline(ctx)
	})
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Fatal(err)
	}
	if actual := p.mustOutline(p.readOutline(t.Context())).String(); actual != "Outside\nInside" {
		t.Errorf("the outline is %q, expected both paragraphs", actual)
	}
}

func TestRefsOfDestroyedDocumentsAreRemovedAndNeverReused(t *testing.T) {
	t.Parallel()
	p, issued := openPage(t, "<!doctype html>"+strings.Repeat("<button>Go</button>", 10)), map[string]bool{}
	for range 10 {
		p.reload()
		first, second := p.mustOutline(p.readOutline(t.Context())), p.mustOutline(p.readOutline(t.Context()))
		if first.String() != second.String() {
			t.Fatalf("refs are unstable:\n%s", outline.Diff(first, second))
		}
		for n := range first.Root.All() {
			if issued[n.Ref] && n.Ref != "" {
				t.Fatalf("%s is reused", n.Ref)
			}
			issued[n.Ref] = true
		}
		if refCount, documentCount := p.reader.RemoveFirstElements(2); refCount != 8 || documentCount != 1 {
			t.Fatalf("the table holds %d refs of %d documents, expected 8 of 1", refCount, documentCount)
		}
	}
}
