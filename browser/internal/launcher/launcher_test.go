package launcher

import (
	"path/filepath"
	"slices"
	"testing"

	"example.com/glass/hostguard"
)

func TestWindowsDiscoveryYieldsNoRelativePath(t *testing.T) {
	programFiles := t.TempDir()
	t.Setenv("ProgramFiles", programFiles)
	t.Setenv("ProgramFiles(x86)", "")
	t.Setenv("LocalAppData", "relative")
	expected := []string{"chrome", filepath.Join(programFiles, `Google\Chrome\Application\chrome.exe`)}
	if names := listFullChromeNames("windows"); !slices.Equal(names, expected) {
		t.Errorf("got %q, expected %q", names, expected)
	}
}

func TestCheckProductVersion(t *testing.T) {
	for product, isSupported := range map[string]bool{
		"HeadlessChrome/156.0.8078.73": true, "Chrome/144.0.0.0": true, "Chrome/143.0.7499.40": false, "Chrome/99.0": false, "": false,
	} {
		if err := checkProductVersion(product); (err == nil) != isSupported {
			t.Errorf("%q: got %v", product, err)
		}
	}
}

func TestCheckMemoryLimits(t *testing.T) {
	for expectedPID, renderers := range map[int][]rendererUsage{
		0: {{1, MaxRendererMemory}, {2, 1 << 30}},
		2: {{1, 1 << 20}, {2, MaxRendererMemory + 1}},
		3: {{1, 1 << 30}, {2, 1 << 30}, {3, 2 << 30}, {4, 1 << 30}},
	} {
		if pid, err := checkMemoryLimits(renderers, 4<<30); pid != expectedPID || (err == nil) != (expectedPID == 0) {
			t.Errorf("%v: got %d, %v; expected %d", renderers, pid, err, expectedPID)
		}
	}
}

func TestProxyFlagListsEachScheme(t *testing.T) {
	guard, err := hostguard.New(hostguard.Config{})
	if err != nil {
		t.Fatal(err)
	}
	proxies := []Proxy{{Schemes: []string{"http", "https"}}, {Schemes: []string{"socks"}}}
	for i := range proxies {
		if proxies[i].Server, err = guard.Listen(-1); err != nil {
			t.Fatal(err)
		}
		defer proxies[i].Server.Close()
	}
	first, second := "socks5://"+proxies[0].Server.Addr(), "socks5://"+proxies[1].Server.Addr()
	if flags, expected := buildProxyFlags(proxies), "proxy-server=http="+first+";https="+first+";socks="+second; !slices.Contains(flags, expected) {
		t.Errorf("got %q, expected %q among them", flags, expected)
	}
}
