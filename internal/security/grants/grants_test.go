package grants

import (
	"context"
	"encoding/json/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"example.com/glass/capability"
	"example.com/glass/internal/security/audit"
	"example.com/glass/internal/security/store"
	"example.com/glass/preset"
)

func setTempHome(t *testing.T) (dir string) {
	dir = t.TempDir()
	t.Setenv("GLASS_KEYCHAIN", "off")
	t.Setenv("GLASS_HOME", dir)
	return dir
}

func openStore(t *testing.T) (*Store, *audit.Log) {
	db := store.Open()
	t.Cleanup(func() { db.Close() })
	requireNoError(t, db.Err())
	return NewStore(db), audit.NewLog(db)
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func queryRecords(t *testing.T, log *audit.Log, filter audit.Filter) (records []audit.Record) {
	_, err := log.Query(filter, func(r audit.Record) error { records = append(records, r); return nil })
	requireNoError(t, err)
	return records
}

func TestGrantChangesApplyToRunningGate(t *testing.T) {
	setTempHome(t)
	s, log := openStore(t)
	operatorStore, _ := openStore(t)
	policy, _ := preset.Hardened.Allowing(capability.Evaluate)
	answers := []capability.Answer{{Allow: true, Scope: capability.Forever, Confirmed: true}, {Allow: true, Scope: capability.Session}}
	gate := capability.NewGate(capability.Config{Policy: policy, Grants: s, Asker: capability.AskerFunc(
		func(context.Context, capability.Question) (a capability.Answer, _ error) {
			if len(answers) > 0 {
				a, answers = answers[0], answers[1:]
			}
			return a, nil
		})})
	r := capability.Request{Capability: capability.Evaluate, Origin: "https://a.test"}
	assertPermitted := func(step string, expected bool) {
		t.Helper()
		if gate.Permits(t.Context(), r) != expected {
			t.Fatalf("%s: permitted is not %v", step, expected)
		}
	}
	getOnlyGrantID := func() string {
		t.Helper()
		grants, err := operatorStore.List()
		if err != nil || len(grants) != 1 {
			t.Fatalf("grants: %v, %v", grants, err)
		}
		return grants[0].ID
	}
	requireNoError(t, gate.Require(t.Context(), r))
	requireNoError(t, operatorStore.Suspend(getOnlyGrantID(), true))
	assertPermitted("suspended", false)
	requireNoError(t, operatorStore.Suspend(getOnlyGrantID(), false))
	assertPermitted("restored", true)
	requireNoError(t, operatorStore.Downgrade(getOnlyGrantID(), capability.Session))
	assertPermitted("downgraded to the session", true)
	if operatorStore.Downgrade(getOnlyGrantID(), capability.Forever) == nil {
		t.Error("a downgrade widened a grant")
	}
	requireNoError(t, operatorStore.Downgrade(getOnlyGrantID(), capability.Once))
	requireNoError(t, gate.Require(t.Context(), r))
	assertPermitted("consumed", false)
	requireNoError(t, gate.Require(t.Context(), r))
	requireNoError(t, operatorStore.Revoke(getOnlyGrantID()))
	assertPermitted("revoked", false)
	if actual := len(queryRecords(t, log, audit.Filter{Kinds: []string{"revocation"}})); actual != 5 {
		t.Errorf("%d changes were recorded, expected 5", actual)
	}
}

func TestRenamedStoreIsReplaced(t *testing.T) {
	home := setTempHome(t)
	session, log := openStore(t)
	requireNoError(t, session.Add(capability.Grant{ID: "g", Subject: "submit", Scope: capability.Forever}))
	requireNoError(t, log.Record(capability.Event{Kind: capability.KindCall}))
	files, _ := filepath.Glob(filepath.Join(home, "store.db*"))
	for _, file := range files {
		requireNoError(t, os.Rename(file, file+".old"))
	}
	if grants, err := session.Find("submit", ""); err != nil || len(grants) > 0 {
		t.Errorf("a grant that cannot be revoked is still active: %v %v", grants, err)
	}
	requireNoError(t, log.Record(capability.Event{Kind: capability.KindResult}))
	_, reopened := openStore(t)
	if v, err := reopened.Verify(); err != nil || v.RecordCount != 1 {
		t.Errorf("the new log: %+v %v", v, err)
	}
}

// assertEqualJSON compares value with a fixture, without depending on the type of value to parse the fixture.
func assertEqualJSON(t *testing.T, value any, fixture string) {
	t.Helper()
	expectedText, err := os.ReadFile(filepath.Join(version1Directory, fixture))
	requireNoError(t, err)
	if strings.HasSuffix(fixture, ".jsonl") {
		expectedText = []byte("[" + strings.ReplaceAll(strings.TrimSpace(string(expectedText)), "\n", ",") + "]")
	}
	actualText, err := json.Marshal(value)
	requireNoError(t, err)
	var actual, expected any
	requireNoError(t, json.Unmarshal(actualText, &actual))
	requireNoError(t, json.Unmarshal(expectedText, &expected))
	if !reflect.DeepEqual(actual, expected) {
		t.Errorf("got %s, expected %s", actualText, expectedText)
	}
}

const version1Directory = "../testdata/v1"

func TestVersion1StoreOpensUnchanged(t *testing.T) {
	requireNoError(t, os.CopyFS(setTempHome(t), os.DirFS(filepath.Join(version1Directory, "home"))))
	s, log := openStore(t)
	grants, err := s.List()
	requireNoError(t, err)
	assertEqualJSON(t, map[string][]Grant{"grants": grants}, "grants.json")
	assertEqualJSON(t, queryRecords(t, log, audit.Filter{}), "audit.jsonl")
	before, err := log.Verify()
	requireNoError(t, err)
	assertEqualJSON(t, before, "verify.json")

	requireNoError(t, s.Revoke(grants[0].ID))
	if after, err := log.Verify(); err != nil || after.RecordCount != before.RecordCount+1 {
		t.Errorf("after an append: %+v, %v", after, err)
	}
}
