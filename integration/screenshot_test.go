package integration

import (
	"image"
	"image/color"
	_ "image/png"
	"testing"
)

func TestScreenshots(t *testing.T) {
	forEachChromeBuild(t, func(t *testing.T, cli *cliRunner) {
		green := color.RGBAModel.Convert(color.RGBA{G: 255, A: 255})
		site := newTestSite(t, pages{
			"/inner": `<div id=box style="margin:400px 30px;width:50px;height:20px;background:lime"></div>
				<script>onscroll = () => { for (const end = Date.now() + 300; Date.now() < end;); }</script>`,
			"/tall": `<!doctype html><body style="margin:0"><div style="height:39990px"></div><div style="height:10px;background:lime"></div>`,
			"/huge": `<div style="height:200000px"></div>`,
		})
		site.HandleFunc("/frame", serveHTML(`<button>Go</button><iframe style="display:block;margin:2000px 70px" src="`+site.urlWithHost("localhost")+`/inner"></iframe>`))
		site.HandleFunc("/lime", serveHTML(`<body style="background:lime">`))
		site.HandleFunc("/far", serveHTML(`<!doctype html><body style="margin:0"><header style="position:fixed;top:0;width:100%;height:99px;background:red"></header>
			<iframe style="display:block;border:0;margin:2000px 70px 100px;height:1000px" src="`+site.urlWithHost("localhost")+`/lime"></iframe>
			<iframe style="display:block;border:0" sandbox src="/lime"></iframe><script>scrollTo(0, 300)</script>`))
		cli = cli.withSession("screenshots")
		assertImage := func(screenshot image.Image, width, height int, greenPoints ...image.Point) {
			t.Helper()
			if size := screenshot.Bounds().Size(); size != image.Pt(width, height) {
				t.Errorf("the screenshot size is %v, expected %d×%d", size, width, height)
			}
			for _, p := range greenPoints {
				if actual := color.RGBAModel.Convert(screenshot.At(p.X, p.Y)); actual != green {
					t.Errorf("the pixel at %v is %v, expected green", p, actual)
				}
			}
		}
		cli.mustRun("navigate", site.URL+"/frame")
		markup := cli.mustRun("html").stdout
		assertImage(cli.takeScreenshot(), 1280, 720)
		plain := cli.readFile("screenshot.png")
		if cli.takeScreenshot("--refs"); cli.readFile("screenshot.png") == plain || cli.mustRun("html").stdout != markup {
			t.Error("--refs drew nothing, or left something in the page")
		}
		assertImage(cli.takeScreenshot("--target", "css=#box"), 50, 20, image.Pt(0, 0), image.Pt(49, 19))

		cli.mustRun("navigate", site.URL+"/far")
		farScreenshot := cli.takeScreenshot("--full")
		assertImage(farScreenshot, 1280, 3250, image.Pt(70, 2000), image.Pt(70, 2170), image.Pt(369, 2999), image.Pt(0, 3100), image.Pt(299, 3249))
		if color.RGBAModel.Convert(farScreenshot.At(70, 1999)) == green || color.RGBAModel.Convert(farScreenshot.At(370, 2999)) == green {
			t.Error("a frame that was off screen is drawn outside its box")
		}
		cli.mustRun("evaluate", "[scrollY, document.getAnimations().length].join()").assertContains("300,0")

		cli.mustRun("navigate", site.URL+"/tall")
		tallScreenshot := cli.takeScreenshot("--full")
		assertImage(tallScreenshot, tallScreenshot.Bounds().Dx(), 40_000, image.Pt(5, 39_995))
		if scaled := cli.takeScreenshot("--full", "--max-size", "8000"); scaled.Bounds().Dy() != 8000 {
			t.Errorf("the scaled screenshot is %v", scaled.Bounds())
		}
		cli.run("screenshot", "--full", "--url", site.URL+"/huge").assertExitCode(1).assertContains("too large", "--max-size")
		cli.run("screenshot", "screenshot.gif").assertExitCode(2).assertContains(".png")
	})
}
