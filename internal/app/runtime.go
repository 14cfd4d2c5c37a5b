// Package app builds what all the browsers of one process share: the policy, the gate,
// the audit log, the redactor, the secrets and the workspace.
package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/glass/capability"
	"example.com/glass/internal/base/remedy"
	"example.com/glass/internal/security/audit"
	"example.com/glass/internal/security/grants"
	"example.com/glass/internal/security/killswitch"
	"example.com/glass/internal/security/policy"
	"example.com/glass/internal/security/redact"
	"example.com/glass/internal/security/secret"
	"example.com/glass/internal/security/store"
	"example.com/glass/internal/security/workspace"
	"example.com/glass/storagestate"
)

// Config is the input of [New].
type Config struct {
	Policy *policy.Policy
	Dir    string // the current directory
	// Agent reports that calls arrive over MCP: paths are confined, and screenshots are returned as images.
	Agent            bool
	WorkspaceRoot    string
	Secrets          []string // declarations, as NAME@ORIGIN
	StorageStatePath string
	// NoMask turns off a strict preset's masking of text that looks like a token.
	NoMask bool
}

// A Runtime is safe for concurrent use once OpenGate has returned.
type Runtime struct {
	Config
	*redact.Redactor
	Vault        *secret.Vault
	Workspace    *workspace.Workspace
	StorageState *storagestate.State // nil if there is none
	// Gate is nil until OpenGate. Without it, a Runtime can validate and redact, but not browse.
	Gate *capability.Gate
}

// New validates config, and adds its secrets to redactor. It opens no store.
func New(config Config, redactor *redact.Redactor) (r *Runtime, err error) {
	p := config.Policy
	r = &Runtime{Config: config, Redactor: redactor}
	if p.Preset.Strict && !config.NoMask {
		redactor.MaskTokens = true
	}
	r.Workspace, err = workspace.New(workspace.Config{
		Root: config.WorkspaceRoot, Dir: config.Dir, Confined: p.Preset.Strict, Agent: config.Agent,
		PolicyFiles: p.Files(), Opens: p.AllowsPath, Check: p.CheckPath, StorageStatePath: config.StorageStatePath,
	})
	if err == nil {
		r.Vault, err = secret.Open(config.Secrets, redactor)
	}
	if err == nil && config.StorageStatePath != "" {
		err = r.loadStorageState()
	}
	return r, err
}

// storageStateLabel names the imported values in masks.
const storageStateLabel = "storage-state"

// loadStorageState masks the state's secrets. They are not bound to an origin, since a site may send its token to its API host.
func (r *Runtime) loadStorageState() (err error) {
	if r.StorageState, err = storagestate.Load(r.StorageStatePath); err != nil {
		return fmt.Errorf("--storage-state: %w", err)
	}
	for _, value := range r.StorageState.ListSecrets() {
		r.AddSecret(value, storageStateLabel)
	}
	return nil
}

// OpenGate starts the gate, with its grants, audit log and kill switch. sessionName is empty for
// a single command. warn is called when the audit log fails under a preset that continues without it.
func (r *Runtime) OpenGate(sessionName string, warn func(string)) (closeGate func()) {
	p, db := r.Policy, store.Open()
	if p.Preset.Strict {
		warn = func(string) {} // Each refusal reports the failure.
	}
	var watcher *killswitch.Watcher
	r.Gate = capability.NewGate(capability.Config{
		Policy: p, Hook: p.Hook(), Limits: p.Limits, Grants: grants.NewStore(db), MustRecord: p.Preset.Strict,
		Recorder: &auditLog{log: audit.NewLog(db), redactor: r.Redactor, warn: warn},
		Session:  sessionName, OneShot: sessionName == "", Stopped: func() bool { return watcher.Stopped() },
	})
	ctx, stopWatcher := context.WithCancel(context.Background())
	watcher = killswitch.Watch(ctx, r.Gate.Stop, r.Gate.Resume)
	r.Gate.RecordEvent(ctx, capability.Event{Kind: capability.KindPolicy, Detail: strings.Join(append([]string{"started under " + p.Preset.Name}, p.Files()...), ", ")})
	return func() {
		stopWatcher()
		_ = r.Gate.Close() // The remaining grants belong to no running session.
		db.Close()
	}
}

// RedactQuestion masks q for display. Sensitive values, which the caller can choose, are masked
// only in what a page composed, so that they cannot hide the caller's own code or file.
func (r *Runtime) RedactQuestion(q capability.Question) capability.Question {
	request := &q.Request
	redactText := r.RedactSecrets
	if request.Capability == capability.Submit || request.Capability == capability.Download {
		redactText = r.RedactRecord
	}
	request.URL, request.Path, request.Detail = r.RedactRecord(request.URL), redactText(request.Path), redactText(request.Detail)
	if request.Write != nil {
		request.Write = r.redactWrite(*request.Write)
	}
	q.Members = slices.Clone(q.Members)
	for i, member := range q.Members {
		q.Members[i] = r.RedactQuestion(member)
	}
	return q
}

// CheckCallerURL refuses a navigation whose URL the caller composed, if the audit log would mask a part
// of it. Only a whole value matches and the refusal names none, so it confirms no part of a guess.
func (r *Runtime) CheckCallerURL(request capability.Request) error {
	isDeclared := func(name string) bool { return r.Vault.Check(name) == nil || name == storageStateLabel }
	if !slices.ContainsFunc(r.FindSecrets(request.URL), isDeclared) && !r.ContainsSensitiveValue(strings.TrimPrefix(request.URL, request.Origin)) {
		return nil
	}
	return remedy.Wrap(&capability.Refusal{
		Request: capability.Request{Action: request.Action, Origin: request.Origin}, Verdict: capability.Deny,
		Reason: "the URL contains a secret or the value of a sensitive field; click a link to the page, or send the secret in a header",
	}, remedy.SecretBlocked)
}
