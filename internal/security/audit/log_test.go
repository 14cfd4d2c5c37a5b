package audit

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/glass/capability"
	"example.com/glass/internal/security/store"
	"example.com/glass/preset"
)

func TestMain(m *testing.M) {
	os.Setenv("GLASS_KEYCHAIN", "off")
	if session := os.Getenv("STORE_TEST_WRITER"); session != "" {
		writeUntilKilled(session)
	}
	os.Exit(m.Run())
}

// openLog opens the log in GLASS_HOME until the test ends.
func openLog(t testing.TB) *Log {
	db := store.Open()
	t.Cleanup(func() { db.Close() })
	return NewLog(db)
}

// createLog opens the log in a new GLASS_HOME.
func createLog(t testing.TB) *Log {
	t.Setenv("GLASS_HOME", filepath.Join(t.TempDir(), "a home?#%"))
	log := openLog(t)
	requireNoError(t, log.db.Err())
	return log
}

func execSQL(t *testing.T, log *Log, sql string) {
	requireNoError(t, log.db.Write(func(tx *store.Tx) error { return tx.Exec(sql) }))
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSampleEvent(i int) capability.Event {
	return capability.Event{
		Kind: []capability.Kind{capability.KindCall, capability.KindResult}[i%2], Session: fmt.Sprintf("s%07d", i/100), Run: "abcdefgh",
		Action: []string{"navigate", "click", "fill"}[i%3], Origin: fmt.Sprintf("https://shop%d.example.com", i%50),
		Shape: "target:string", Verdict: "allow", Source: "preset dev",
	}
}

func appendEvents(t testing.TB, log *Log, count int) {
	for start := 0; start < count; start += 10_000 {
		requireNoError(t, log.db.Write(func(tx *store.Tx) error {
			for i := start; i < min(count, start+10_000); i++ {
				requireNoError(t, log.Append(tx, newSampleEvent(i)))
			}
			return nil
		}))
	}
}

func querySeqs(t testing.TB, log *Log, f Filter) (found []int64) {
	_, err := log.Query(f, func(r Record) error { found = append(found, r.Seq); return nil })
	requireNoError(t, err)
	return found
}

func TestQuery(t *testing.T) {
	log := createLog(t)
	appendEvents(t, log, 200)
	for _, test := range []struct {
		filter   Filter
		expected []int64
	}{
		{Filter{Last: 2}, []int64{199, 200}},
		{Filter{After: 198}, []int64{199, 200}},
		{Filter{Site: "shop7.", Session: "s0000001"}, []int64{108, 158}},
		{Filter{Subject: "click", Kinds: []string{"call", "denial"}, Last: 2}, []int64{191, 197}},
		{Filter{Since: time.Now().Add(time.Hour)}, nil},
		{Filter{Until: time.Now().Add(-time.Hour)}, nil},
		{Filter{Session: "' OR 1=1 --"}, nil},
	} {
		if actual := querySeqs(t, log, test.filter); !slices.Equal(actual, test.expected) {
			t.Errorf("%+v: got %v, expected %v", test.filter, actual, test.expected)
		}
	}
}

func TestVerifyDetectsTampering(t *testing.T) {
	for sql, expected := range map[string]string{
		"UPDATE events SET body = replace(body, 'allow', 'deny') WHERE seq = 4": "record 4 has been edited",
		"UPDATE events SET session = 'other' WHERE seq = 5":                     "record 5 has been edited",
		"UPDATE events SET time = 0 WHERE seq = 6":                              "record 6 has been edited",
		"DELETE FROM events WHERE seq = 1":                                      "record 1 has been removed",
		"DELETE FROM events WHERE seq = 5":                                      "record 5 has been removed",
		"DELETE FROM events WHERE seq = 10":                                     "record 10 has been removed",
		"DELETE FROM events":                                                    "record 1 has been removed",
	} {
		log := createLog(t)
		appendEvents(t, log, 10)
		if v, err := log.Verify(); err != nil || v.RecordCount != 10 {
			t.Fatalf("an untouched log: %+v, %v", v, err)
		}
		execSQL(t, log, sql)
		for range 2 { // later records must not repair the chain
			if _, err := log.Verify(); err == nil || err.Error() != expected {
				t.Errorf("%s: got %v, expected %s", sql, err, expected)
			}
			requireNoError(t, log.Record(newSampleEvent(0)))
		}
	}
}

func TestVerifyDetectsDeletedFiles(t *testing.T) {
	for _, deleted := range [][]string{{"store.db-wal"}, {"store.db-wal", "store.db"}} {
		log := createLog(t)
		appendEvents(t, log, 10)
		requireNoError(t, log.db.Close())
		for _, name := range deleted {
			requireNoError(t, os.Remove(filepath.Join(os.Getenv("GLASS_HOME"), name)))
		}
		log = openLog(t)
		for range 2 {
			if _, err := log.Verify(); err == nil || err.Error() != "record 1 has been removed" {
				t.Errorf("without %s: %v", deleted, err)
			}
			requireNoError(t, log.Record(newSampleEvent(0)))
		}
		requireNoError(t, log.db.Close())
	}
}

func TestPrunedChainVerifies(t *testing.T) {
	log := createLog(t)
	requireNoError(t, log.Record(capability.Event{Kind: capability.KindCall, Time: time.Now().AddDate(-1, 0, 0)}))
	requireNoError(t, log.Record(capability.Event{Kind: capability.KindPolicy}))
	if v, err := log.Verify(); err != nil || v.RecordCount != 1 || v.ExpiredCount != 1 {
		t.Errorf("by age: %+v, %v", v, err)
	}
	log.maxRecordCount = 100
	appendEvents(t, log, 2*pruneInterval-2)
	if v, err := log.Verify(); err != nil || v.RecordCount != 100 {
		t.Errorf("by count: %+v, %v", v, err)
	}
}

func TestFilesAreEncryptedAndPrivate(t *testing.T) {
	appendEvents(t, createLog(t), 20)
	entries, err := os.ReadDir(os.Getenv("GLASS_HOME"))
	requireNoError(t, err)
	size := 0
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(os.Getenv("GLASS_HOME"), entry.Name()))
		requireNoError(t, err)
		if info, _ := entry.Info(); info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %s", entry.Name(), info.Mode())
		}
		if size += len(data); bytes.Contains(data, []byte("example.com")) || bytes.Contains(data, []byte("SQLite")) {
			t.Errorf("%s holds plain text", entry.Name())
		}
	}
	if size < 8192 {
		t.Errorf("only %d bytes were scanned", size)
	}
}

func TestUnusableStoreReportsCause(t *testing.T) {
	log := createLog(t)
	execSQL(t, log, "PRAGMA user_version = 2")
	if err := openLog(t).Record(newSampleEvent(0)); err == nil || !strings.Contains(err.Error(), "newer glass") {
		t.Errorf("a newer store: %v", err)
	}
	requireNoError(t, log.db.Close())
	requireNoError(t, os.Remove(filepath.Join(os.Getenv("GLASS_HOME"), "key.json")))
	if err := openLog(t).db.Err(); err == nil || !strings.Contains(err.Error(), "another key") {
		t.Errorf("a lost key: %v", err)
	}
}

// writeUntilKilled runs actions through a gate, and prints a line as each one's effect.
func writeUntilKilled(session string) {
	gate := capability.NewGate(capability.Config{Policy: preset.Hardened, Recorder: NewLog(store.Open()), MustRecord: true, Session: session})
	for {
		ctx, finish := gate.OpenScope(context.Background(), capability.Call{Action: "click"})
		if err := gate.Require(ctx, capability.Request{}); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		fmt.Println("ran")
		finish(nil)
	}
}

func TestKilledWritersLoseNoRecords(t *testing.T) {
	t.Setenv("GLASS_HOME", t.TempDir()) // the writers race to create the key and the store, too
	const writerCount, restartCount = 8, 4
	var actionCounts [writerCount][restartCount]int
	var wg sync.WaitGroup
	for w := range writerCount {
		wg.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(w)))
			for restart := range restartCount {
				cmd := exec.Command(os.Args[0])
				cmd.Env = append(os.Environ(), fmt.Sprintf("STORE_TEST_WRITER=%d-%d", w, restart))
				out, _ := cmd.StdoutPipe()
				if err := cmd.Start(); err != nil {
					t.Error(err)
					return
				}
				kill := func() { _ = cmd.Process.Kill() }
				if restart == 0 { // perhaps while it opens the store
					time.AfterFunc(time.Duration(random.IntN(40_000))*time.Microsecond, kill)
				}
				for lines := bufio.NewScanner(out); lines.Scan(); actionCounts[w][restart]++ {
					if lines.Text() != "ran" {
						t.Error(lines.Text())
					} else if actionCounts[w][restart] == 0 {
						time.AfterFunc(time.Duration(random.IntN(60_000))*time.Microsecond, kill)
					}
				}
				_ = cmd.Wait()
			}
		})
	}
	wg.Wait()
	log := openLog(t)
	v, err := log.Verify()
	requireNoError(t, err)
	t.Logf("%d records after %d kills", v.RecordCount, writerCount*restartCount)
	for w := range writerCount {
		for restart, count := range actionCounts[w] {
			logged := len(querySeqs(t, log, Filter{Session: fmt.Sprintf("%d-%d", w, restart), Kinds: []string{"call"}}))
			if logged < count || logged > count+1 || restart > 0 && count == 0 {
				t.Errorf("writer %d-%d ran %d actions, and the log holds %d", w, restart, count, logged)
			}
		}
	}
}

// BenchmarkQueryMillionRecords times the slowest kind of query: one that must scan every record.
func BenchmarkQueryMillionRecords(b *testing.B) {
	log := createLog(b)
	appendEvents(b, log, 1_000_000)
	for name, f := range map[string]Filter{
		"newest":  {Last: 50},
		"session": {Session: "s0000003"},
		"mixed":   {Kinds: []string{"call"}, Subject: "click", Site: "nowhere"},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				querySeqs(b, log, f)
			}
		})
	}
}

// BenchmarkOpen times what a one-shot command costs: open, a few records, close.
func BenchmarkOpen(b *testing.B) {
	requireNoError(b, createLog(b).db.Close())
	for b.Loop() {
		log := NewLog(store.Open())
		for i := range 4 {
			requireNoError(b, log.Record(newSampleEvent(i)))
		}
		requireNoError(b, log.db.Close())
	}
}

func TestEventsAreStoredVerbatimOrMarkedAsTruncated(t *testing.T) {
	log := createLog(t)
	event := capability.Event{Time: time.Unix(2e9, 0).UTC(), Kind: capability.KindUse, URL: "https://a.test/<b>&%é\u2028", Path: "/a\x00\"b\\", Call: 7, Resource: true}
	requireNoError(t, log.Record(event, capability.Event{URL: strings.Repeat("a", maxFieldLength+1)}))
	var stored []capability.Event
	_, err := log.Query(Filter{}, func(r Record) error { stored = append(stored, r.Event); return nil })
	requireNoError(t, err)
	if stored[0] != event || stored[1].URL != strings.Repeat("a", maxFieldLength)+"…" {
		t.Errorf("stored %+v", stored)
	}
}
