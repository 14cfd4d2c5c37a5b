package dashboard

import (
	"maps"
	"slices"
	"time"

	"example.com/glass/capability"
	"example.com/glass/hostguard"
	"example.com/glass/internal/frontend/daemon"
	"example.com/glass/internal/security/audit"
	"example.com/glass/internal/security/store"
)

const (
	maxBlockedHosts   = 50   // for each process
	maxScannedRecords = 5000 // for each update
)

// A blockedHost is a host that a process was refused.
type blockedHost struct {
	Host      string `json:"host"`
	Reason    string `json:"reason"`
	CanAllow  bool   `json:"can_allow"`
	IsAllowed bool   `json:"is_allowed"` // by a person, since the last block
}

// A blockIndex derives the blocked hosts of running processes from the audit log, incrementally.
type blockIndex struct {
	db             *store.Store
	headSeq        int64
	startTimes     map[string]time.Time     // of the processes that were indexed
	hostsByProcess map[string][]blockedHost // oldest first
}

func (b *blockIndex) update(statuses []daemon.Status) (err error) {
	filter := audit.Filter{Kinds: []string{string(capability.KindBlock), string(capability.KindPolicy)}, Since: time.Now(), After: b.headSeq, Last: maxScannedRecords}
	startTimes := map[string]time.Time{}
	for _, status := range statuses {
		if status.IsRunning() {
			if startTimes[status.Name] = status.Started; status.Started.Before(filter.Since) {
				filter.Since = status.Started
			}
		}
	}
	if b.hostsByProcess == nil || !maps.EqualFunc(startTimes, b.startTimes, time.Time.Equal) {
		b.startTimes, b.hostsByProcess, filter.After = startTimes, map[string][]blockedHost{}, 0
	}
	b.headSeq, err = audit.NewLog(b.db).Query(filter, func(r audit.Record) error {
		if started, isRunning := startTimes[r.Session]; isRunning && r.Host != "" && !r.Time.Before(started) {
			b.hostsByProcess[r.Session] = applyHostEvent(b.hostsByProcess[r.Session], r.Event)
		}
		return nil
	})
	return err
}

// applyHostEvent updates hosts with a block, or with the policy event that allows a host.
func applyHostEvent(hosts []blockedHost, e capability.Event) []blockedHost {
	index := slices.IndexFunc(hosts, func(h blockedHost) bool { return h.Host == e.Host })
	if index < 0 && e.Kind == capability.KindBlock {
		hosts = append(hosts[max(0, len(hosts)+1-maxBlockedHosts):], blockedHost{})
		index = len(hosts) - 1
	}
	if e.Kind == capability.KindBlock {
		// A block with a Method concerns a secret in the request, not the allowlist.
		hosts[index] = blockedHost{Host: e.Host, Reason: e.Detail, CanAllow: e.Method == "" && hostguard.CanAllowHost(e.Host)}
	} else if index >= 0 {
		hosts[index].IsAllowed = true
	}
	return hosts
}
