package admin

import (
	"errors"
	"fmt"
	"slices"

	"example.com/glass/internal/action"
	"example.com/glass/internal/security/grants"
	"example.com/glass/internal/security/killswitch"
	"example.com/glass/internal/security/store"
)

// RevokeGrants revokes the grants of session, or all grants if session is empty, and returns their IDs.
func RevokeGrants(db *grants.Store, session string) ([]string, error) {
	return updateGrants(db, func(g grants.Grant) bool { return session == "" || g.Session == session }, db.Revoke)
}

// SuspendGrants suspends every active grant, and returns their IDs.
func SuspendGrants(db *grants.Store) ([]string, error) {
	return updateGrants(db, func(g grants.Grant) bool { return !g.Suspended }, func(id string) error { return db.Suspend(id, true) })
}

// updateGrants calls update for each grant that matches. It skips a grant that is deleted concurrently.
func updateGrants(db *grants.Store, matches func(grants.Grant) bool, update func(id string) error) (updated []string, err error) {
	all, err := db.List()
	for _, g := range all {
		if !matches(g) {
			continue
		}
		if updateErr := update(g.ID); updateErr == nil {
			updated = append(updated, g.ID)
		} else if !errors.Is(updateErr, grants.ErrNotFound) {
			err = errors.Join(err, updateErr)
		}
	}
	return updated, err
}

// Resume releases the kill switch, and restores the suspended grants in ids, or with restoreAll every one.
func Resume(db *grants.Store, ids []string, restoreAll bool) (restored []string, suspendedCount int, err error) {
	// Suspension may have failed during the panic. A corrupt store has no grants to restore.
	if killswitch.IsActive() {
		if _, err := SuspendGrants(db); err != nil && !errors.Is(err, store.ErrCorrupt) {
			return nil, 0, fmt.Errorf("nothing was resumed, because grants from before the panic cannot be suspended: %w", err)
		}
	}
	all, err := db.List()
	if err != nil && (restoreAll || len(ids) > 0) {
		return nil, 0, err
	}
	for _, id := range ids {
		if !slices.ContainsFunc(all, func(g grants.Grant) bool { return g.ID == id }) {
			return nil, 0, action.UsageError(fmt.Errorf("nothing was resumed: %q: %w", id, grants.ErrNotFound))
		}
	}
	for _, g := range all {
		if g.Suspended && !restoreAll && !slices.Contains(ids, g.ID) {
			suspendedCount++
		} else if g.Suspended {
			if err := db.Suspend(g.ID, false); err != nil {
				return nil, 0, err
			}
			restored = append(restored, g.ID)
		}
	}
	return restored, suspendedCount, killswitch.Resume()
}
