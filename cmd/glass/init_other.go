//go:build !linux

package main

import "os"

// runAsInit has no orphans to reap outside a Linux container.
func runAsInit() int { return run(os.Args[1:]) }
