package integration

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var installMCPPackages = sync.OnceValues(func() (string, error) {
	return npmInstall("@modelcontextprotocol/client@2.6.0", "gpt-tokenizer@4.1.2")
})

// runNode runs a script of testdata/mcp with JSON on its stdin, and decodes its stdout.
func runNode[Out any](t testing.TB, script string, in any) Out {
	t.Helper()
	directory, err := installMCPPackages()
	if err != nil {
		t.Fatal(err)
	}
	encoded, _ := json.Marshal(in)
	node := exec.CommandContext(t.Context(), "node", filepath.Join("testdata", "mcp", script))
	node.Env = append(os.Environ(), "NODE_PATH="+filepath.Join(directory, "node_modules"))
	node.Stdin = strings.NewReader(string(encoded))
	return decodeJSON[Out]((&cliRunner{t: t}).runCommand(node).assertExitCode(0))
}

func countTokens(t testing.TB, texts ...string) []int {
	t.Helper()
	return runNode[[]int](t, "tokens.cjs", texts)
}
