package main

import (
	"cmp"
	"context"
	"errors"
	"log"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A toolInstance is a tool with its environment and driver, for one benchmarkRun.
type toolInstance struct {
	*tool
	*environment
	*driver
}

// A benchmarkRun executes one workload with each tool, in interleaved rounds.
type benchmarkRun struct {
	metric      *metric // the metric under which failures are reported
	roundCount  int     // the default for --rounds
	skipWarmUp  bool    // no untimed first round
	needsDriver bool    // starts a driver for each instance
	supports    func(toolInstance) bool
	runRound    func(instance toolInstance, round int, record recorder) error
}

// A recorder adds a sample for the current instance.
type recorder func(m *metric, value float64)

// delayBeforeRound lets the previous tool's Chrome finish rendering.
const delayBeforeRound = 100 * time.Millisecond

// runRounds rotates the order of tools in each round, so that machine drift affects all equally.
func (h *harness) runRounds(ctx context.Context, spec benchmarkRun, tools []*tool) error {
	var instances []toolInstance
	fail := func(t *tool, err error) {
		log.Printf("%s: %s failed: %v", spec.metric.name, t.name, err)
		h.results.getScore(spec.metric, t).err = err
	}
	for _, t := range tools {
		if spec.needsDriver && t.start == nil {
			continue
		}
		environment, err := h.newEnvironment(ctx)
		if err != nil {
			return err
		}
		instance := toolInstance{tool: t, environment: environment, driver: &driver{close: func() {}}}
		if spec.needsDriver {
			if instance.driver, err = t.start(environment); err != nil {
				fail(t, err)
				continue
			}
		}
		if spec.supports(instance) {
			instances = append(instances, instance)
			defer instance.close()
		} else {
			instance.close()
		}
	}
	round := 0
	if spec.skipWarmUp {
		round = 1
	}
	for ; round <= cmp.Or(h.roundCount, spec.roundCount) && ctx.Err() == nil; round++ {
		for _, instance := range rotateSlice(instances, round) {
			if h.results.getScore(spec.metric, instance.tool).err != nil {
				continue
			}
			time.Sleep(delayBeforeRound)
			err := spec.runRound(instance, round, func(m *metric, value float64) {
				if round > 0 {
					h.results.getScore(m, instance.tool).add(value)
				}
			})
			if err != nil {
				fail(instance.tool, err)
			}
		}
	}
	return ctx.Err()
}

func rotateSlice[T any](items []T, offset int) []T {
	offset %= max(1, len(items))
	return slices.Concat(items[offset:], items[:offset])
}

// measureDuration returns the result of operation and its duration in milliseconds.
func measureDuration(operation func() (string, error)) (output string, ms float64, err error) {
	start := time.Now()
	output, err = operation()
	return output, time.Since(start).Seconds() * 1000, err
}

// withProcessExit extends operation until all descendant processes have exited.
func withProcessExit(operation func() (string, error)) func() (string, error) {
	return func() (string, error) {
		output, err := operation()
		if err != nil {
			killDescendants()
		}
		return output, errors.Join(err, waitForDescendants())
	}
}

// startNodeServer starts one of the benchmark's Node programs, untimed.
func (h *harness) startNodeServer(ctx context.Context, script string) (*server, error) {
	environment, err := h.newEnvironment(ctx)
	if err != nil {
		return nil, err
	}
	return environment.newNodeProgram(script, fastChromeFlags...).serve()
}

func countTokens(tokenCounter *server, text string) (float64, error) {
	count, err := tokenCounter.run("count", text)
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(strings.TrimSpace(count), 64)
}
