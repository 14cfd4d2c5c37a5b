package launcher

// NobodyUID is the user and group that root starts a disposable Chrome as, under a strict preset.
const NobodyUID = 65534

// Isolation describes what separates a compromised page from the user's files and network.
type Isolation struct {
	Sandbox      bool
	Unprivileged bool // Chrome runs as NobodyUID
	// NetworkNamespace means that the guard's listeners are Chrome's only route to any network.
	NetworkNamespace bool

	// userNamespace grants the capability to create a network namespace. For root it
	// also changes the UID that Chrome sees, since Chrome has no sandbox as UID 0.
	userNamespace bool
}
