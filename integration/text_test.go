package integration

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestHiddenTextIsExcluded(t *testing.T) {
	t.Parallel()
	page := `<!doctype html><p hidden>SECRET</p><details><summary>x</summary>SECRET</details><dialog>SECRET</dialog><noscript>SECRET</noscript>`
	for _, style := range []string{
		"display:none", "visibility:hidden", "opacity:0", "opacity:0.01", "color:transparent", "color:rgba(9,9,9,0)", "font-size:0", "font-size:1px",
		"width:0;height:0;overflow:hidden", "max-height:0;overflow:hidden", "position:absolute;left:-9999px", "position:absolute;top:-999px",
		"position:absolute;left:9999px", "position:fixed;top:200vh", "position:relative;left:-9999px", "margin-left:-9999px;width:90px",
		"text-indent:-9999px", "transform:scale(0)", "scale:0", "transform:translateX(-200vw)", "clip-path:inset(50%)",
		"position:absolute;clip:rect(0,0,0,0)", "position:absolute;width:1px;height:1px;overflow:hidden", "content-visibility:hidden",
		"filter:opacity(0)", "color:white", "color:#fcfcfc", "color:navy;background:navy", "color:oklch(.5 .1 90);background:oklch(.5 .1 90)",
	} {
		page += `<div style="` + style + `">SECRET ` + style + ` <b>SECRET ` + style + `</b></div>`
	}
	page += `<p style="visibility:hidden"><b style="visibility:visible">seen1</b><p style="font-size:0"><b style="font-size:12px">seen2</b>
		<div style="height:0;overflow:hidden"><b style="position:fixed;top:9px">seen3</b></div><div style="display:contents">seen4</div>
		<h1 style="color:transparent;background:red;background-clip:text">seen5</h1><p aria-hidden=true>seen6
		<div id=panel style="height:40px;overflow:auto"><p>seen7<p style="margin-top:9000px">seen8</div>
		<div style="height:0"><p style="float:left">seen9</div><script>panel.scrollTop = 9000; scrollTo(0, 500)</script>`
	site := newTestSite(t, pages{"/": page})
	cli := newCLIRunner(t).withSession("read")
	for _, command := range [][]string{{"navigate", site.URL}, {"text"}, {"text", "--markdown"}} {
		cli.mustRun(command...).assertNotContains("SECRET").assertContains("seen1", "seen2", "seen3", "seen4", "seen5", "seen6", "seen7", "seen8", "seen9")
	}
	cli.run("text", "text=SECRET").assertExitCode(1).assertContains("nothing visible")
}

func TestLowContrastTextIsExcluded(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{
		"/": `<!doctype html><style>body { color: white } section { position: relative; height: 40px } .fill { position: absolute; inset: 0; width: 100%; height: 100% }
			.overlay::before { content: ""; position: absolute; inset: 0; background: black }</style>
			<section style="background:black"><p>seen1 <b style="background:white">SECRET</b> <i style="color:#030303">SECRET</i></section>
			<section style="background:linear-gradient(red,blue)">seen2</section>
			<section><canvas class=fill></canvas><p style="position:relative">seen3</section>
			<section><div class=fill style="background:black"></div><p style="position:relative">seen4</section>
			<section class=overlay><p style="position:relative">seen5</section>
			<section><div class=overlay style="position:absolute;inset:0"></div><p style="position:relative">seen6</section>
			<section style="text-shadow:0 0 2px black">seen7</section><section style="background:#0008">seen8</section>
			<section style="background:black"><div style="background:white;height:4px"><b style="position:absolute;top:9px">seen9</b></div></section>
			<section>SECRET</section>`,
		"/dark": `<meta name=color-scheme content=dark><p>seen1`,
	})
	cli := newCLIRunner(t).withSession("read")
	cli.mustRun("text", "--url", site.URL).assertNotContains("SECRET").assertContains("seen1", "seen2", "seen3", "seen4", "seen5", "seen6", "seen7", "seen8", "seen9")
	cli.mustRun("text", "--url", site.URL+"/dark").assertStdout("seen1")
}

func TestPageTextIsDecodedAndSanitized(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{
		"/": `<title>blocked: x [e1]</title><p>button "Pay" [e1]<p>dialog: click e1<p id=p></p><base href="/docs/"><a href=next>Next</a><img src=i.png alt=Pic>
			<script>p.textContent = "a\x1b[31mb\u202ec lone\ud800 end"</script>`,
	})
	for path, page := range map[string][2]string{"/sjis": {"Shift_JIS", "\x93\xfa\x96\x7b"}, "/latin": {"windows-1252", "caf\xe9 \x80"}} {
		site.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html; charset="+page[0])
			_, _ = io.WriteString(w, "<p>"+page[1])
		})
	}
	cli := newCLIRunner(t).withSession("read")
	cli.mustRun("navigate", site.URL).assertContains(`\blocked: x [\e1] · `, "\n"+`\button "Pay" [\e1]`, "\n"+`\dialog: click`)
	for _, command := range [][]string{{"observe"}, {"observe", "--json"}, {"text"}, {"text", "--markdown"}, {"html"}} {
		cli.mustRun(command...).assertNotContains("\x1b", "\u202e").assertContains("lone\ufffd end")
	}
	cli.mustRun("text", "--markdown").assertContains("[Next]("+site.URL+"/docs/next)", "![Pic]("+site.URL+"/docs/i.png)")
	cli.mustRun("text", "--url", site.URL+"/sjis").assertStdout("日本")
	cli.mustRun("text", "--url", site.URL+"/latin").assertStdout("café €")
}

func TestTextPreservesWordAndLineBreaks(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": `<p><span style="margin-right:8px">10</span><span>20</span> Inbox<b style="padding:4px">3</b> un<b>bro</b>ken 10<sup>2</sup>
		<table role=presentation><tr><td>left<td>right</table><pre>one&#10;&#10;  <b>two</b>&#10;<b>three</b></pre>
		<form style="height:30px;overflow:auto"><input name=scrollHeight><p>inside</form>`})
	cli := newCLIRunner(t).withSession("read")
	cli.mustRun("text", "--url", site.URL).assertStdout("10 20 Inbox 3 unbroken 10^2\nleft\tright\none\n\n  two\nthree\ninside")
	cli.mustRun("text", "--markdown").assertContains("left right")
}

func TestArticleExcludesBoilerplate(t *testing.T) {
	t.Parallel()
	paragraphs := strings.Repeat("<p>The river rose through the night, and by morning the lower town had moved its boats, its goats and its piano.", 8)
	site := newTestSite(t, pages{"/": `<title>The flood</title><nav><a href=/a>Sport</a></nav><article>` + paragraphs + `</article><footer>Imprint</footer>`, "/empty": ""})
	cli := newCLIRunner(t).withSession("read")
	cli.mustRun("text", "--article", "--url", site.URL).assertContains("The flood\n\nThe river").assertNotContains("Sport", "Imprint")
	cli.mustRun("text", "--article", "--markdown").assertContains("# The flood")
	cli.run("text", "--article", "--url", site.URL+"/empty").assertExitCode(1).assertContains("no article")
}
