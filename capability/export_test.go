package capability

// ListedMethods exposes the method table to external tests, which import package preset.
func ListedClientMethods() map[string]Capability { return capabilityByClientMethod() }

func ListedMethods() map[string]Capability { return capabilityByMethod() }
