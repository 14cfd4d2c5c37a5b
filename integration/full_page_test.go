package integration

import (
	"fmt"
	"image/color"
	"testing"
)

func TestFullScreenshotShowsAllContent(t *testing.T) {
	t.Parallel()
	// From y=9000, three 100 px blocks that are painted only near the viewport.
	const content = `<style>body { margin: 0 } .block { display: block; width: 100px; height: 100px }</style><div style="height:9000px">Top</div>
		<img class=block loading=lazy src=/blue.svg><div style="content-visibility:auto;contain-intrinsic-size:100px"><div class=block style="background:blue"></div></div>
		<div class=block id=lazy></div><script>new IntersectionObserver(([e]) => e.isIntersecting && setTimeout(() => lazy.style.background = "blue", 100)).observe(lazy)</script>`
	fixture := newPageFixture(newCLIRunner(t), pages{"/blue.svg": `<svg xmlns="http://www.w3.org/2000/svg"><rect width="100" height="100" fill="blue"/></svg>`})
	const hidePrelude = `<style>#out { display: none }</style>`
	for name, layout := range map[string]string{
		"document":        `%s`,
		"container":       `<body style="overflow:hidden"><main style="height:100vh;overflow:auto">%s</main>`,
		"fixed flex item": `<div style="position:fixed;inset:0;display:flex;flex-direction:column;overflow:hidden"><main style="flex:1;overflow:auto">%s</main></div>`,
	} {
		fixture.runPageCase(t, name, hidePrelude+fmt.Sprintf(layout, content), func(cli *cliRunner) {
			screenshot := cli.takeScreenshot("--full")
			for y := 9050; y < 9300; y += 100 {
				if actual := color.RGBAModel.Convert(screenshot.At(50, y)); actual != (color.RGBA{B: 255, A: 255}) {
					cli.t.Errorf("the pixel at y=%d of %v is %v, expected blue", y, screenshot.Bounds(), actual)
				}
			}
			cli.mustRun("evaluate", `[scrollY, $("main")?.scrollTop ?? 0, ($("main")?.clientHeight ?? 0) <= innerHeight, document.getAnimations().length].join()`).assertContains("0,0,true,0")
		})
	}
	fixture.runPageCase(t, "fixed height", `<body style="overflow:hidden;margin:0">`+hidePrelude+`<main style="height:100vh !important;min-height:0 !important;overflow:auto"><p style="height:3000px">`,
		func(cli *cliRunner) {
			cli.mustRun("screenshot", "page.png", "--full").assertContains("could not be expanded")
		})
}
