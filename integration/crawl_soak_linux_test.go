//go:build soak

package integration

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestSoakCrawlResumesAfterKill(t *testing.T) { crawlWithKills(t, 2000, 5) }

func TestSoakWorkersRecoverFromKill(t *testing.T) {
	runWorkersWithKill(t, startPostgres(t).createDatabase(t, "soak"), 2000)
}

func TestSoakScrapeMemoryIsBounded(t *testing.T) {
	const early, late, window = 1000, 10_000, 500
	site, cli := newTreeSite(t, late+window, nil), newCLIRunner(t)
	var list strings.Builder
	for n := range site.size {
		fmt.Fprintf(&list, "%s/page/%d\n", site.URL, n)
	}
	scrape := []string{"scrape", "--urls", cli.writeFile("urls.txt", list.String())}
	for name, args := range map[string][]string{
		"rendered": scrape, "unrendered": append(slices.Clone(scrape), "--no-render"),
		"crawl": {"crawl", site.URL + "/page/0", "--no-render", "--max-pages", "20000"},
	} {
		t.Run(name, func(t *testing.T) {
			cmd := exec.CommandContext(t.Context(), binaryPath, append(args, itemFields...)...)
			cmd.Dir, cmd.Env = cli.dir, cli.env
			rows, err := cmd.StdoutPipe()
			if err != nil || cmd.Start() != nil {
				t.Fatal("cannot start glass")
			}
			// Memory fluctuates as tabs are replaced, so each value is the peak over a range of pages.
			peak := map[int][2]int{}
			for lines, row := bufio.NewScanner(rows), 0; lines.Scan(); row++ {
				for _, checkpoint := range []int{early, late} {
					if page := row / 2; row%100 == 0 && page > checkpoint-2*window && page <= checkpoint {
						processMiB, treeMiB := measureMemory(cmd.Process.Pid)
						peak[checkpoint] = [2]int{max(peak[checkpoint][0], processMiB), max(peak[checkpoint][1], treeMiB)}
					}
				}
			}
			if err := cmd.Wait(); err != nil {
				t.Fatal(err)
			}
			t.Logf("MiB of glass, and with Chrome: %v by page %d, %v by page %d", peak[early], early, peak[late], late)
			for i := range 2 {
				if before := peak[early][i]; before == 0 || peak[late][i] > before*5/4+8 {
					t.Error("peak memory grew by more than 25% plus 8 MiB")
				}
			}
		})
	}
}

// measureMemory returns the anonymous resident memory of process pid, without and with its descendants.
func measureMemory(pid int) (processMiB, treeMiB int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if _, rest, found := strings.Cut(string(status), "RssAnon:"); found {
		kib, _ := strconv.Atoi(strings.Fields(rest)[0])
		processMiB = kib >> 10
	}
	treeMiB = processMiB
	for _, child := range listChildPIDs(pid) {
		_, childMiB := measureMemory(child)
		treeMiB += childMiB
	}
	return processMiB, treeMiB
}
