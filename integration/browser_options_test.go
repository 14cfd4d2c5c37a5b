package integration

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestViewportDeviceLocaleAndWebGL(t *testing.T) {
	forEachChromeBuild(t, func(t *testing.T, cli *cliRunner) {
		site := newTestSite(t, pages{"/": `<meta name=viewport content="width=device-width">`})
		const probe = `[innerWidth, innerHeight, navigator.language, (1234.5).toLocaleString(), /iPhone/.test(navigator.userAgent),
			navigator.maxTouchPoints > 0, !!document.createElement("canvas").getContext("webgl")].join(" ")`
		cli = cli.withFlags("--url", site.URL)
		cli.mustRun("evaluate", probe, "--viewport", "800x600", "--locale", "de-DE", "--webgl").assertStdout("800 600 de-DE 1.234,5 false false true")
		cli.mustRun("evaluate", probe, "--device", "iphone 13", "--locale", "en-US").assertStdout("390 844 en-US 1,234.5 true true false")
		if actual := site.requestsTo("/")[0].header.Get("Accept-Language"); !strings.HasPrefix(actual, "de-DE") {
			t.Errorf("Accept-Language: %s", actual)
		}
	})
}

func TestCACertKeepsHostnameVerification(t *testing.T) {
	t.Parallel()
	server, cli := newTLSServer(t), newCLIRunner(t).withEnv("GLASS_CHROME_PATH=")
	saved := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	cli = cli.withFlags("--ca-cert", cli.writeFile("ca.pem", "\ufeff"+strings.ReplaceAll(string(saved), "\n", "\r\n")))
	cli.withPreset("hardened").mustRun("navigate", server.URL).assertContains("Over TLS")
	cli.run("navigate", strings.Replace(server.URL, "127.0.0.1", "other.localhost", 1)).assertExitCode(1).assertContains("for another host")
}

func TestHeadersAreScopedToOrigin(t *testing.T) {
	t.Parallel()
	other := newTestSite(t, pages{"/destination": "landed", "/pixel": ""})
	site := newTestSite(t, pages{"/": `<img src="` + other.URL + `/pixel">`})
	site.Handle("/away", http.RedirectHandler(other.URL+"/destination", http.StatusFound))
	site.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header) })
	cli := newCLIRunner(t).withEnv("TOKEN=t0p/s3cret&more").withFlags("--secret", "TOKEN@"+site.URL,
		"--header", "X-Key: ${TOKEN}", "--header", "X-Plain: yes", "--basic-auth", "ada:TOKEN").withSession("s")
	cli.mustRun("navigate", site.URL)
	cli.mustRun("navigate", site.URL+"/away")
	cli.mustRun("navigate", site.URL+"/echo").assertContains("[secret TOKEN]").assertNotContains("s3cret", "YWRh")

	actual := &http.Request{Header: site.requestsTo("/")[0].header}
	if name, password, _ := actual.BasicAuth(); name != "ada" || password != "t0p/s3cret&more" || actual.Header.Get("X-Key") != password || actual.Header.Get("X-Plain") != "yes" {
		t.Errorf("the named origin got %v", actual.Header)
	}
	for _, v := range []recordedRequest{other.requestsTo("/pixel")[0], other.requestsTo("/destination")[0]} {
		if v.header.Get("X-Key")+v.header.Get("X-Plain")+v.header.Get("Authorization") != "" {
			t.Errorf("another origin got %v", v.header)
		}
	}
}
