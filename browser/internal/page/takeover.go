package page

// ClearLogs empties the tab's request and console logs.
func (t *Tab) ClearLogs() {
	t.manager.update(func() {
		t.network.log, t.console.messages = ringBuffer[*trackedRequest]{}, ringBuffer[ConsoleMessage]{}
	})
}

// LastInputTarget describes the last element that received input, or is "".
func (t *Tab) LastInputTarget() string {
	return t.manager.withLock(func() string { return t.lastInput.target })
}
