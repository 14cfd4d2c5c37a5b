package integration

import (
	"fmt"
	"net/http"
	"testing"
)

func TestInputInFrames(t *testing.T) {
	t.Parallel()
	fixture := newPageFixture(newCLIRunner(t), pages{"/inner": fixturePrelude + `<div style="height:700px"></div><input aria-label=Name id=n>
		<button onclick="setTimeout(()=>log('hi '+n.value))">Go</button>`})
	for name, origin := range map[string]string{"same origin": fixture.site.URL, "cross origin": fixture.site.urlWithHost("localhost")} {
		frame := `<div style="height:1500px"></div><iframe style="border:20px solid;padding:30px;scale:.8" src="` + origin + `/inner"></iframe>`
		fixture.runPageCase(t, name, frame, func(cli *cliRunner) {
			cli.mustRun("fill", "Name", "Ada")
			cli.mustRun("type", "m")
			cli.mustRun("click", "Go").assertContains("+ <hi Adam>")
		})
		fixture.runPageCase(t, name+" covered", frame+`<div id=overlay style="position:fixed;inset:0">Overlay</div>`, func(cli *cliRunner) {
			cli.assertTimesOut("covered by div#overlay", "click", "Go")
		})
	}
}

func TestInputWithScriptsDisabled(t *testing.T) {
	t.Parallel()
	const form = `<div style="height:2000px"></div><input aria-label=Name><input type=checkbox aria-label=Agree><details><summary>More</summary>Shown</details>`
	fixture := newPageFixture(newCLIRunner(t), pages{"/form": form})
	fixture.site.HandleFunc("/sandboxed", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "sandbox")
		fmt.Fprint(w, "<!doctype html>", form)
	})
	fillForm := func(cli *cliRunner) {
		cli.mustRun("fill", "Name", "Ada").assertContains(`value="Ada"`)
		cli.mustRun("check", "Agree").assertContains("checked")
		cli.mustRun("click", "More").assertContains("+ Shown")
	}
	fixture.runPageCase(t, "frame", `<iframe sandbox src=/form></iframe>`, fillForm)
	fixture.runPageCase(t, "page", ``, func(cli *cliRunner) {
		cli.mustRun("navigate", fixture.site.URL+"/sandboxed")
		fillForm(cli)
	})
}

func TestHoverScrollAndDrag(t *testing.T) {
	t.Parallel()
	fixture := newPageFixture(newCLIRunner(t), nil)
	fixture.runPageCase(t, "hover", `<style>a{display:none}div:hover a{display:block}</style><div><button>Menu</button><a href=# onclick="log('item')">Item</a></div>`, func(cli *cliRunner) {
		cli.mustRun("hover", "Menu").assertContains("Item")
		cli.mustRun("click", "Item").assertContains("<item>")
	})
	fixture.runPageCase(t, "infinite scroll", `<div style="height:3000px"></div><p id=end>End</p>
		<script>new IntersectionObserver(([e])=>e.isIntersecting&&log("more")).observe(end)</script>`, func(cli *cliRunner) {
		cli.mustRun("scroll", "down").assertContains("scrolled to 648 of").assertNotContains("<more>")
		cli.mustRun("scroll", "text=End").assertContains("+ <more>")
		cli.mustRun("scroll", "top").assertContains("scrolled to 0 of")
	})
	fixture.runPageCase(t, "panel", `<div style="height:100px;overflow:auto" onscroll="log(scrollTop)"><p style="margin:0;height:500px">Long</p></div>`, func(cli *cliRunner) {
		cli.mustRun("scroll").assertContains("scrolled to 90 of 400")
		cli.mustRun("scroll", "text=Long", "bottom").assertContains("<90><400>")
	})
	fixture.runPageCase(t, "HTML drag", `<p draggable=true ondragstart="event.dataTransfer.setData('text/plain','card')">Card</p><p>Wall</p><div style="height:2000px"></div>
		<p ondragover="return false" ondrop="log(event.dataTransfer.getData('text/plain'));return false">Bin</p>`, func(cli *cliRunner) {
		cli.run("drag", "text=Card", "text=Wall").assertExitCode(1).assertContains("does not take this drop")
		cli.mustRun("drag", "text=Card", "text=Bin")
		cli.assertPageLog("<card>")
	})
	fixture.runPageCase(t, "mouse drag", `<p id=c style="width:80px">Card</p><p id=bin style="margin:200px">Bin</p><script>let held=false,moves=0;c.onmousedown=()=>!(held=true);
		onmousemove=e=>moves+=held&&e.buttons==1;bin.onmouseup=()=>log(held&&moves>2)</script>`, func(cli *cliRunner) {
		cli.mustRun("drag", "text=Card", "text=Bin").assertContains("<true>")
	})
}
