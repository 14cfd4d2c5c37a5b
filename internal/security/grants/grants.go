// Package grants persists the approvals that outlast a call, and lets the operator list, revoke, downgrade and suspend them.
package grants

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"syscall"

	"example.com/glass/capability"
	"example.com/glass/internal/security/audit"
	"example.com/glass/internal/security/store"
)

// ErrNotFound is returned for an ID that matches no grant.
var ErrNotFound = errors.New("there is no such grant; `glass grants` lists them")

// A Grant is a stored grant.
type Grant struct {
	capability.Grant
	Suspended bool `json:"suspended,omitzero"` // by a panic stop

	pid int // of the process that created the grant
}

// A Store implements [capability.GrantStore]. It is safe for concurrent use.
type Store struct {
	db       *store.Store
	hasAdded atomic.Bool
}

// NewStore returns the grant store in db.
func NewStore(db *store.Store) *Store { return &Store{db: db} }

// Add implements [capability.GrantStore].
func (s *Store) Add(g capability.Grant) error {
	s.hasAdded.Store(true)
	return s.db.Write(func(tx *store.Tx) error { return saveGrant(tx, Grant{Grant: g, pid: os.Getpid()}) })
}

// Find implements [capability.GrantStore].
func (s *Store) Find(subject, origin string) (active []capability.Grant, err error) {
	err = s.db.Read(func(tx *store.Tx) error {
		grants, err := selectGrants(tx, "subject = ? AND origin = ?", subject, origin)
		for _, g := range grants {
			if !g.Suspended {
				active = append(active, g.Grant)
			}
		}
		return err
	})
	return active, err
}

// Consume implements [capability.GrantStore].
func (s *Store) Consume(id string) (isConsumed bool, err error) {
	err = s.db.Write(func(tx *store.Tx) error {
		err := deleteGrant(tx, id)
		isConsumed = tx.ChangedRowCount() == 1
		return err
	})
	return isConsumed, err
}

// End implements [capability.GrantStore].
func (s *Store) End(holder string) error {
	// Most runs add no grant, and must not recreate a deleted GLASS_HOME.
	if !s.hasAdded.Load() {
		return nil
	}
	return s.db.Write(func(tx *store.Tx) error { return tx.Exec("DELETE FROM grants WHERE instr(holder, ?) = 1", holder) })
}

// List returns the grants, oldest first. It deletes those of sessions that were killed.
func (s *Store) List() (grants []Grant, err error) {
	err = s.db.Write(func(tx *store.Tx) error {
		all, err := selectGrants(tx, "true")
		for _, g := range all {
			if g.Holder == "" || isProcessRunning(g.pid) {
				grants = append(grants, g)
			} else {
				err = cmp.Or(err, deleteGrant(tx, g.ID))
			}
		}
		return err
	})
	slices.SortFunc(grants, func(a, b Grant) int { return a.Created.Compare(b.Created) })
	return grants, err
}

// Revoke removes a grant.
func (s *Store) Revoke(id string) error {
	return s.updateGrant(id, "revoked", func(tx *store.Tx, _ Grant) error { return deleteGrant(tx, id) })
}

// Downgrade narrows a grant to one use, or to the session that created it.
func (s *Store) Downgrade(id string, scope capability.Scope) error {
	return s.updateGrant(id, "downgraded to "+string(scope), func(tx *store.Tx, g Grant) error {
		switch {
		case scope == capability.Session && g.Scope == capability.Forever:
			g.Holder = g.Run
		case scope != capability.Once:
			return fmt.Errorf("grant %s has the scope %s, which cannot be downgraded to %q; any grant can become once, and a forever grant session", id, g.Scope, scope)
		}
		g.Scope = scope
		return saveGrant(tx, g)
	})
}

// Suspend deactivates or reactivates a grant.
func (s *Store) Suspend(id string, isSuspended bool) error {
	return s.updateGrant(id, map[bool]string{true: "suspended", false: "restored"}[isSuspended], func(tx *store.Tx, g Grant) error {
		g.Suspended = isSuspended
		return saveGrant(tx, g)
	})
}

// updateGrant calls update and appends an audit record, in one transaction.
func (s *Store) updateGrant(id, description string, update func(*store.Tx, Grant) error) error {
	return s.db.Write(func(tx *store.Tx) error {
		grants, err := selectGrants(tx, "id = ?", id)
		if err != nil || len(grants) == 0 {
			return cmp.Or(err, fmt.Errorf("%q: %w", id, ErrNotFound))
		}
		g := grants[0]
		if err := update(tx, g); err != nil {
			return err
		}
		return audit.NewLog(s.db).Append(tx, capability.Event{
			Kind: capability.KindRevocation, Session: g.Session, Origin: g.Origin,
			Detail: fmt.Sprintf("grant %s of %s was %s", g.ID, g.Subject, description),
		})
	})
}

func saveGrant(tx *store.Tx, g Grant) error {
	body, err := json.Marshal(g, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return tx.Exec("REPLACE INTO grants VALUES (?, ?, ?, ?, ?, ?)", g.ID, g.Subject, g.Origin, g.Holder, int64(g.pid), string(body))
}

func deleteGrant(tx *store.Tx, id string) error {
	return tx.Exec("DELETE FROM grants WHERE id = ?", id)
}

func selectGrants(tx *store.Tx, condition string, args ...any) (grants []Grant, err error) {
	err = tx.Query(func(row store.Row) error {
		grants = append(grants, Grant{pid: row.ColumnInt(0)})
		return json.Unmarshal(row.ColumnRawText(1), &grants[len(grants)-1])
	}, "SELECT pid, body FROM grants WHERE "+condition, args...)
	return grants, err
}

func isProcessRunning(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
