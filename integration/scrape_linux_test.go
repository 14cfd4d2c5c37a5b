package integration

import (
	"net/http"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
)

func TestScrapeRecoversFromChromeCrash(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, pages{"/1": formatItems("a"), "/2": addItemsScript + `<script>fetch("/data").then(() => add("b"))</script>`, "/3": formatItems("c")})
	var calls atomic.Int32
	site.HandleFunc("/data", func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) == 1 {
			blockUntilDisconnect(w, r)
		}
	})
	cli := newCLIRunner(t)
	p := cli.startProcess(slices.Concat([]string{"scrape", "-o", "rows.jsonl"}, site.urls("/1", "/2", "/3"), itemFields)...)
	waitUntil(t, "a page waits for its data", func() bool { return calls.Load() == 1 })
	children := listChildPIDs(p.Process.Pid)
	if len(children) == 0 {
		t.Fatal("glass has no child to kill")
	}
	for _, child := range children {
		_ = syscall.Kill(child, syscall.SIGKILL)
	}
	p.waitForSuccess()
	commandResult{t: t, stdout: cli.readFile("rows.jsonl")}.assertRows("a b c")
}
