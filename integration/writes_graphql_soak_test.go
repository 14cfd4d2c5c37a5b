//go:build soak

package integration

import (
	"bufio"
	"encoding/json/v2"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestSoakGraphQLQueriesPassAndMutationsAsk(t *testing.T) {
	packages := []string{"@apollo/server@6.0.1", "@apollo/client@4.3.12", "graphql@17.2.0", "rxjs@7.8.2"}
	site := newTestSite(t, pages{"/": "<!doctype html><title>Books</title><input aria-label=Title><output></output><script src=/bundles/client.js></script>"})
	site.Handle("/bundles/", bundlePages(t, packages, "./testdata/graphql/client.js"))
	serverURL := startApolloServer(t, packages)
	site.Handle("/graphql", httputil.NewSingleHostReverseProxy(serverURL))

	likeCount := 0
	for _, link := range []string{"plain", "batched", "persisted", "persisted-batched"} {
		cli := newCLIRunner(t).withPreset("untrusted-mcp").withSession("books")
		cli.mustRun("navigate", site.URL+"/?link="+link)
		for range 2 {
			cli.mustRun("fill", "Title", "Uly")
			cli.mustRun("click", "Find").assertContains("Ulysses")
			cli.mustRun("click", "Details").assertContains("Austen")
			cli.mustRun("reload").assertContains("Emma")
		}
		if questions := cli.listApprovals(); len(questions) > 0 {
			t.Errorf("%s: browsing raised %v", link, questions)
		}
		for _, target := range []string{"Like", "Mixed", "Aliased", "Like"} {
			id := cli.mustHold("click", target)
			cli.mustRun("approvals").assertContains("[graphql ", "like(id:")
			if actual := queryLikeCount(t, serverURL); actual != likeCount {
				t.Fatalf("%s: %s changed the like count to %d before its approval", link, target, actual)
			}
			cli.mustRun("approve", id)
			likeCount++
			waitUntil(t, link+": the approved mutation has run", func() bool { return queryLikeCount(t, serverURL) == likeCount })
		}
		cli.mustRun("close")
	}
}

func startApolloServer(t *testing.T, packages []string) *url.URL {
	directory, err := npmInstall(packages...)
	if err != nil {
		t.Fatal(err)
	}
	server := exec.CommandContext(t.Context(), "node", "testdata/graphql/server.cjs")
	server.Env, server.Stderr = append(os.Environ(), "NODE_PATH="+filepath.Join(directory, "node_modules")), os.Stderr
	stdout, _ := server.StdoutPipe() // It fails only after Start.
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	serverURL, err := url.Parse(strings.TrimSpace(line))
	if err != nil || serverURL.Host == "" {
		t.Fatalf("the server printed %q, expected its URL", line)
	}
	return serverURL
}

func queryLikeCount(t *testing.T, serverURL *url.URL) int {
	response, err := http.Post(serverURL.String(), "application/json", strings.NewReader(`{"query":"{likeCount}"}`))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var result struct {
		Data map[string]int `json:"data"`
	}
	if err := json.UnmarshalRead(response.Body, &result); err != nil || result.Data == nil {
		t.Fatalf("the like count is missing: %v", err)
	}
	return result.Data["likeCount"]
}
