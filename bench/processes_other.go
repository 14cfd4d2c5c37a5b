//go:build !linux

package main

import "errors"

func becomeSubreaper() error {
	return errors.New("the benchmark follows processes through /proc, so it runs on Linux only")
}

func waitForDescendants() error                 { return nil }
func killDescendants()                          {}
func measureResidentMiB(string, string) float64 { return 0 }
func readPeakMiB(int) float64                   { return 0 }
