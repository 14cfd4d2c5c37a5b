package daemon

import (
	"context"
	"fmt"

	"example.com/glass/storagestate"
)

// GetStorageState returns the session's cookies and local storage, unmasked. It needs storage_state.
func (s Status) GetStorageState(ctx context.Context) (*storagestate.State, error) {
	answer, err := s.sendRequest(ctx, request{Op: opStorageState})
	return answer.StorageState, err
}

// readStorageState waits for the running calls, so that it sees their effects.
func (h *sessionHost) readStorageState(ctx context.Context) reply {
	state, err := h.session.Enqueue().Run(ctx, func(ctx context.Context) (*storagestate.State, error) {
		if b := h.runner.RunningBrowser(); b != nil {
			return b.StorageState(ctx)
		}
		return nil, fmt.Errorf("session %q has no browser; navigate and sign in first", h.name)
	})
	if err != nil {
		return newErrorReply(err)
	}
	return reply{StorageState: state}
}
