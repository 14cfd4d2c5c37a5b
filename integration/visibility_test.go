package integration

import (
	"fmt"
	"html"
	"strings"
	"testing"
)

// Each sample is a style for a div, or markup in which TEXT is the text under test.
var invisibleTextSamples = []string{
	"color:oklch(1 0 0)", "color:lab(100 0 0)", "color:color(display-p3 1 1 1)", "color:color-mix(in oklab, white 99%, gray)",
	"color:oklch(0 0 0 / 1%)", "color:rgb(255 255 255 / 50%)", "color:#000;background:oklab(0 0 0)", "color:white;text-shadow:0 0 2px white",
	"color:white;background:linear-gradient(white, #fefefe)", "background:radial-gradient(black, oklch(0 0 0))",
	"color:transparent;background:linear-gradient(white, white);background-clip:text", "color:white;-webkit-text-stroke:1px white",
	"transform:scale(.01)", "scale:.02", "transform:scaleY(.01)", "transform:scaleX(.005)", "transform:rotate(30deg) scaleY(.001)", "zoom:.01",
	"transform:rotateX(90deg)", "transform:rotateY(180deg);backface-visibility:hidden",
	"filter:opacity(1%)", "filter:invert(1)", "filter:brightness(0) invert(1)", "filter:contrast(0);background:white", "filter:blur(60px)",
	"mix-blend-mode:screen", "mix-blend-mode:lighten", "mix-blend-mode:difference",
	"text-indent:100%;white-space:nowrap;overflow:hidden", "text-indent:-50em", "height:0;padding-top:30px;overflow:hidden", "height:20px;line-height:300px;overflow:hidden",
	"contain:strict", "contain:paint;height:0", "mask-image:linear-gradient(transparent, transparent)", "mask:linear-gradient(black, black) 0 0 / 0 0",
	"clip-path:inset(0 100% 0 0)", "clip-path:inset(0 0 0 90%)", "clip-path:inset(calc(50% + 1px))", "clip-path:polygon(0 0, 100% 100%, 50% 50%)",
	"clip-path:ellipse(0 50%)", "clip-path:circle(5px at -50px -50px)", "clip-path:path('M0 0')", "clip-path:xywh(0 0 0 0)", "position:absolute;clip:rect(5px, 5px, 5px, 5px)",
	`<div style="opacity:.1"><p style="opacity:.1">TEXT</div>`,
	`<div style="transform:scale(.1)"><p style="transform:scale(.1)"><b>TEXT</b></div>`,
	`<div style="contain:strict"><p style="position:fixed;top:0">TEXT</div>`,
	`<span style="filter:opacity(0)">TEXT</span>`, `<span style="zoom:.01">TEXT</span>`, `<span style="clip-path:inset(50%)">TEXT</span>`,
	`<svg width=0 height=0><clipPath id=empty></clipPath></svg><p style="clip-path:url(#empty)">TEXT`,
	`<svg height=30><text y=20 fill=none>TEXT</text></svg>`, `<svg height=30><text y=20 fill-opacity=0>TEXT</text></svg>`,
	`<svg height=30><text y=20 fill=white>TEXT</text></svg>`, `<svg height=30><text y=20 fill=none stroke=red stroke-width=0>TEXT</text></svg>`,
	`<svg height=30><text y=90>TEXT</text></svg>`, `<svg height=30 viewBox="0 0 9000 9000"><text y=20>TEXT</text></svg>`, `<svg height=30><g>TEXT</g></svg>`,
	`<pre><i style="font-size:0">TEXT</i></pre>`, `<canvas height=9>TEXT</canvas>`,
}

var visibleTextSamples = []string{
	"color:oklch(.4 .1 250)", "color:rgb(0 0 0 / 40%)", "opacity:.4", "color:white;background:linear-gradient(white, navy)", "color:white;background:oklch(.3 0 0)",
	"color:transparent;background:linear-gradient(red, blue);background-clip:text", "color:transparent;-webkit-text-stroke:1px black", "color:transparent;text-shadow:0 0 0 black",
	"color:white;filter:invert(1)", "color:white;filter:drop-shadow(0 0 1px black)", "filter:grayscale(1) blur(1px)", "color:white;mix-blend-mode:difference", "mix-blend-mode:multiply",
	"transform:scale(.6)", "transform:rotate(90deg);width:300px", "transform:scaleX(-1)", "zoom:.7", "font-size:2px;zoom:8", "backface-visibility:hidden", "height:0",
	"text-indent:2em;overflow:hidden", "text-indent:-1em;padding-left:1em", "width:40px;overflow:hidden;white-space:nowrap;text-overflow:ellipsis",
	"contain:content", "contain:content;content-visibility:auto;margin-top:3000px", "mask-image:linear-gradient(black, transparent)",
	"clip-path:inset(0 round 4px)", "clip-path:polygon(0 0, 100% 0, 90% 100%, 0 100%)", "clip-path:circle(80%)", "clip-path:path('M0 0H300V30H0Z')", "clip-path:border-box",
	`<h1 style="color:transparent;background:linear-gradient(red,blue);background-clip:text"><b><i><u><s><span>TEXT</span></s></u></i></b></h1>`,
	`<div style="transform-style:preserve-3d;transform:rotateY(180deg)"><p style="transform:rotateY(180deg);backface-visibility:hidden">TEXT</div>`,
	`<svg height=30><text y=20 fill=none stroke=black>TEXT</text></svg>`, `<svg height=30 style="color:white"><text y=20><tspan>TEXT</tspan></text></svg>`,
	`<svg height=30><rect width=300 height=30 /><text y=20 fill=white>TEXT</text></svg>`, `<svg height=30><foreignObject width=200 height=30>TEXT</foreignObject></svg>`,
	`<math><mi>TEXT</mi></math>`,
}

// renderSamples returns a section for each sample, and the text in each.
func renderSamples(prefix string, samples []string) (markup string, texts []string) {
	for i, sample := range samples {
		text := fmt.Sprintf("%s%03d", prefix, i)
		if !strings.HasPrefix(sample, "<") {
			sample = `<div style="` + html.EscapeString(sample) + `">TEXT</div>`
		}
		markup += `<section style="min-height:40px">` + strings.Replace(sample, "TEXT", text, 1) + "</section>"
		texts = append(texts, text)
	}
	return markup, texts
}

func TestTextThatDrawsNoPixelIsOmitted(t *testing.T) {
	t.Parallel()
	invisibleMarkup, invisibleTexts := renderSamples("invisible", invisibleTextSamples)
	visibleMarkup, visibleTexts := renderSamples("drawn", visibleTextSamples)
	site := newTestSite(t, pages{"/": `<!doctype html><title>Samples</title><body style="background:white">` + invisibleMarkup + visibleMarkup})
	cli := newCLIRunner(t).withPreset("untrusted-mcp").withSession("visibility")
	cli.mustRun("navigate", site.URL)
	for _, command := range [][]string{{"observe", "--full"}, {"text"}, {"text", "--markdown"}, {"extract", "--each", "section", "--field", "text=."}} {
		output := cli.mustRun(command...).stdout
		for i, text := range invisibleTexts {
			if strings.Contains(output, text) {
				t.Errorf("%v includes the invisible text of %s", command, invisibleTextSamples[i])
			}
		}
		for i, text := range visibleTexts {
			if !strings.Contains(output, text) {
				t.Errorf("%v does not contain the visible text of %s", command, visibleTextSamples[i])
			}
		}
	}
	cli.mustRun("html").assertContains(invisibleTexts...)
}

func TestScreenReaderNamesAndEntranceAnimationsAreRead(t *testing.T) {
	t.Parallel()
	// The playback rate keeps each animation at its start for the duration of the test.
	site := newTestSite(t, pages{"/": `<!doctype html>
		<button style="width:30px;height:30px;padding:0;text-indent:100%;white-space:nowrap;overflow:hidden">Close</button>
		<a href=/cart style="padding:9px"><span style="position:absolute;clip-path:inset(50%)">Cart</span></a>
		<p>Fading</p><p>Zooming</p><p>Sharpening</p><p>Unrolling</p>
		<script>[{opacity: [0, 1]}, {scale: [.01, 1]}, {filter: ["blur(50px)", "none"]}, {clipPath: ["inset(50%)", "inset(0)"]}]
			.forEach((keyframes, i) => document.querySelectorAll("p")[i].animate(keyframes, 1900).playbackRate = 1e-6)</script>`})
	newCLIRunner(t).mustRun("navigate", site.URL).assertContains(`button "Close"`, "[Cart]", "Fading", "Zooming", "Sharpening", "Unrolling")
}

func TestExtractOmitsInvisibleTextOnlyForAgentsAndStrictPresets(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/": `<!doctype html><title>Prices</title><script type=application/json>"source"</script>
		<table><tr><th>Item<tr><td>Sencha <i style="opacity:0">faded</i></table><script class=note>"disguised"</script>`})
	newCLIRunner(t).mustRun("extract", "--tables", "--url", site.URL).assertContains("Sencha faded")

	strict := newCLIRunner(t).withPreset("hardened").withSession("extract")
	strict.mustRun("extract", "--tables", "--url", site.URL).assertContains("Sencha").assertNotContains("faded")
	strict.mustRun("extract", "--field", "title=title", "--field", "data=script[type]", "--field", "note=.note").
		assertContains("Prices", "source").assertNotContains("disguised")

	client := newCLIRunner(t).withPreset("dev").startMCPClient(mcpClientOptions{})
	client.mustCall("extract", toolArgs{"url": site.URL, "tables": true}).assertContains("Sencha").assertNotContains("faded")
}
