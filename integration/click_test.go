package integration

import (
	"testing"
)

func TestClickHitsTarget(t *testing.T) {
	t.Parallel()
	fixture := newPageFixture(newCLIRunner(t), nil)
	const button = `<button id=b onclick="log('hit')">Go</button>`
	const overlay = `<div id=overlay onclick="log('wrong')" style="position:fixed;inset:0;background:#eee">Subscribe now</div>`
	for name, body := range map[string]string{
		"below the viewport": `<div style="height:3000px"></div>` + button,
		"sticky header":      `<div onclick="log('wrong')" style="position:fixed;inset:0 0 auto;height:60vh;background:red"></div><div style="height:100px"></div><div style="height:900px"></div>` + button + `<div style="height:2000px"></div>`,
		"scrolled panel":     `<div style="height:80px;overflow:auto"><div style="height:900px"></div>` + button + `</div>`,
		"two lines":          `<p style="width:300px;line-height:4"><span style="display:inline-block;width:275px"></span><a href=# aria-label=Go onclick="log('hit');return false">ab cde</a></p>`,
		"sliding in":         button + `<script>b.onfocus=()=>b.getAnimations().length&&log('early');onpointerover=null;setTimeout(()=>b.animate({translate:["600px","0"]},400),30)</script>`,
		"moved by script":    button + `<script>let x=0;const m=setInterval(()=>{b.style.marginLeft=(x+=60)%900+"px";x>6000&&clearInterval(m)},4)</script>`,
		"late":               `<script>setTimeout(()=>document.body.insertAdjacentHTML("beforeend",` + "`" + button + "`" + `),400)</script>`,
		"enabled late":       button + `<script>b.disabled=true;setTimeout(()=>b.disabled=false,400)</script>`,
		"overlay removed":    button + overlay + `<script>setTimeout(()=>overlay.remove(),400)</script>`,
		"overlay on hover":   button + `<script>b.addEventListener("pointerover",()=>{document.body.insertAdjacentHTML("beforeend",` + "`" + overlay + "`" + `);setTimeout(()=>overlay.remove(),200)},{once:true})</script>`,
		"re-rendered":        `<div id=box>` + button + `</div><script>const h=box.innerHTML,r=setInterval(()=>box.innerHTML=h,3);setTimeout(()=>clearInterval(r),600)</script>`,
		"moved on blur":      `<input id=i onblur="note.style.height='90px'"><div id=note></div>` + button + `<script>i.focus()</script>`,
		"pointer div":        `<div style="cursor:pointer" id=d>Go</div><script>d.addEventListener("click",e=>log(e.isTrusted?"hit":"fake"))</script>`,
		"button in card":     `<div role=button aria-label=Go onclick="log('hit')" style="width:300px;text-align:center"><button onclick="log('wrong')">Delete</button></div>`,
		"closed root":        `<div id=h></div><script>h.attachShadow({mode:"closed"}).innerHTML=` + "`" + button + "`" + `</script>`,
		"slotted text":       `<x-b id=h>Go</x-b><script>h.attachShadow({mode:"open"}).innerHTML="<button style='padding:0' onclick=log('hit')><slot></slot></button>"</script>`,
		"capturing listener": button + `<script>addEventListener("pointerdown",e=>e.stopImmediatePropagation(),true)</script>`,
	} {
		fixture.runPageCase(t, name, body, func(cli *cliRunner) {
			cli.mustRun("click", "Go").assertContains("<hit>")
			cli.assertPageLog("<hit>")
		})
	}
	fixture.runPageCase(t, "covered", button+overlay, func(cli *cliRunner) {
		cli.assertTimesOut(`is covered by div#overlay "Subscribe now"`, "click", "Go")
		cli.mustRun("text").assertNotContains("<hit>", "<wrong>")
	})
	fixture.runPageCase(t, "detached", `<div id=box><button onclick="box.innerHTML=box.innerHTML;log('hit')">Go</button></div>`, func(cli *cliRunner) {
		ref := findRefOnLine(cli.mustRun("observe"), "button")
		cli.mustRun("click", ref)
		cli.run("click", ref).assertExitCode(1).assertContains(ref + " is gone")
		cli.assertPageLog("<hit>")
	})
	fixture.runPageCase(t, "ambiguous or missing", `<button>Save</button><button>Save</button><button disabled>Send</button>`, func(cli *cliRunner) {
		cli.run("click", "Save").assertExitCode(1).assertContains("2 elements match")
		cli.assertTimesOut(`the closest: button "Save"`, "click", "Sava")
		cli.assertTimesOut("is disabled", "click", "Send")
	})
	fixture.runPageCase(t, "variants", `<button style="position:fixed;left:200px;top:200px;width:99px;height:99px" onclick="log('click'+event.detail+(event.shiftKey?'S':''))"
		ondblclick="log('double')" oncontextmenu="log('menu');return false">Go</button>`, func(cli *cliRunner) {
		cli.mustRun("click", "Go", "--count", "2")
		cli.mustRun("click", "Go", "--button", "right")
		cli.mustRun("click", "--x", "250", "--y", "250", "--modifiers", "shift")
		cli.assertPageLog("<click1><click2><double><menu><click1S>")
		cli.run("click", "--x", "9000", "--y", "1").assertExitCode(1).assertContains("outside the viewport")
		cli.run("click", "Go", "--x", "1").assertExitCode(2)
		cli.run("click", "Go", "--modifiers", "Shfit").assertExitCode(2).assertContains("Shift")
	})
}

func TestClickWithMobileEmulation(t *testing.T) {
	t.Parallel()
	fixture := newPageFixture(newCLIRunner(t).withFlags("--device", "iPhone 13"), nil)
	const button = `<button style="margin:3000px 0 0 1500px" onclick="log('hit')">Go</button><div style="height:2000px;width:3000px"></div>`
	for name, head := range map[string]string{"zoomed out": "", "too wide": `<meta name=viewport content="width=device-width,initial-scale=1">`} {
		fixture.runPageCase(t, name, head+button, func(cli *cliRunner) {
			cli.withFlags("--timeout", "10s").mustRun("click", "Go")
			cli.assertPageLog("<hit>")
		})
	}
}
