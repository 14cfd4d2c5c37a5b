//go:build !linux

package launcher

func readSystemMemory() (bytes uint64, isSupported bool) { return 0, false }

func listRenderers(int) []rendererUsage { return nil }
