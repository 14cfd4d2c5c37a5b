//go:build soak

package integration

import (
	"crypto/sha256"
	"runtime"
	"strconv"
	"testing"
)

// TestSoakFrameworks runs every framework's task 200 times while every core is under load.
func TestSoakFrameworks(t *testing.T) {
	site, cli := newFrameworkSite(t), newCLIRunner(t).withSession("apps")
	for range runtime.NumCPU() {
		go func() {
			for sum := [sha256.Size]byte{}; t.Context().Err() == nil; {
				sum = sha256.Sum256(sum[:])
			}
		}()
	}
	for run := range 200 {
		t.Run(strconv.Itoa(run), func(t *testing.T) { driveFrameworks(t, cli, site) })
	}
}
