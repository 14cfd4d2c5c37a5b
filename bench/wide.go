package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/glass/bench/site"
)

// A widePage is the shared panel of controls, followed by generated content of a kind and size.
type widePage struct {
	name, kind string
	size       int
	title      string // a format string for size
}

var widePages = []widePage{
	{"small", "nodes", 50, "%d nodes"},
	{"nodes", "nodes", 50_000, "%d nodes"},
	{"frames", "frames", 50, "%d frames, half of them cross-site"},
	{"mutating", "mutating", 500, "%d nodes, a fifth of them rewritten every 10 ms"},
	{"resources", "resources", 500, "%d subresources"},
	{"download", "download", 200, "a download of %d MB"},
}

// A wideRow holds the timings of one action on one page, by interface name.
type wideRow struct {
	page, action string
	cells        map[string]*series
}

func (row *wideRow) title() string { return row.action + " on " + row.page }

func (r *results) getCell(page, action, toolInterface string) *series {
	index := slices.IndexFunc(r.wide, func(row *wideRow) bool { return row.page == page && row.action == action })
	if index < 0 {
		index, r.wide = len(r.wide), append(r.wide, &wideRow{page, action, map[string]*series{}})
	}
	cells := r.wide[index].cells
	cells[toolInterface] = cmp.Or(cells[toolInterface], &series{})
	return cells[toolInterface]
}

const (
	slowStepMS     = 1000             // milliseconds: a slower step is not repeated
	pageTimeBudget = 20 * time.Second // without --rounds, no round starts after this time on a page
)

// An interfaceInstance is a started toolInterface.
type interfaceInstance struct {
	toolInterface
	*environment
	executor
}

func (h *harness) measureWide(ctx context.Context) error {
	var instances []interfaceInstance
	for _, w := range h.interfaces {
		environment, err := h.newEnvironment(ctx)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(environment.workingDirectory(), uploadName), []byte("cleared"), 0o644); err != nil {
			return err
		}
		p, err := w.start(environment)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		defer p.close()
		instances = append(instances, interfaceInstance{w, environment, p})
	}
	for _, page := range h.widePages {
		sizes := []int{h.scaleSize(page.size)}
		if h.scale > 1 { // the unscaled size is the baseline for growth
			sizes = []int{page.size, sizes[0]}
		}
		title := page.title
		for _, page.size = range sizes {
			page.title = fmt.Sprintf(title, page.size)
			if err := h.measurePage(ctx, page, instances); err != nil {
				return err
			}
		}
		if h.scale > 1 {
			h.results.recordSuperlinearGrowth(fmt.Sprintf(title, sizes[0]), page.title, h.scale)
		}
	}
	return nil
}

func (h *harness) measurePage(ctx context.Context, page widePage, instances []interfaceInstance) error {
	start := time.Now()
	for round := range cmp.Or(h.roundCount, 5) {
		if h.roundCount == 0 && time.Since(start) > pageTimeBudget {
			break
		}
		for _, instance := range rotateSlice(instances, round) {
			if instance.runSteps(page); ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	log.Printf("wide: %s took %v", page.title, time.Since(start).Round(time.Second))
	return nil
}

// recordSuperlinearGrowth records the actions whose duration grew by more than 1.5 times scale.
func (r *results) recordSuperlinearGrowth(small, large string, scale float64) {
	for _, row := range r.wide {
		if row.page != large {
			continue
		}
		for _, w := range interfaces {
			before, after := r.getCell(small, row.action, w.name), row.cells[w.name]
			if before.isValid() && after.isValid() && after.median() > 1.5*scale*before.median() {
				r.superlinearGrowth = append(r.superlinearGrowth, fmt.Sprintf("%s, %s: %s ms, from %s", row.title(), w.name, after.formatCell(), before.formatCell()))
			}
		}
	}
}

// planSteps lists the steps of one round. Unnamed steps are not timed. The last
// loads the form, so that a busy page does not slow the next tool.
func (instance interfaceInstance) planSteps(page widePage) []step {
	selectedSteps := slices.DeleteFunc(slices.Clone(steps), func(s step) bool {
		return !isListEvents(s) && !slices.ContainsFunc(instance.steps, func(selected step) bool { return selected.name == s.name })
	})
	if page.kind == "download" {
		selectedSteps = []step{download, listEvents}
	}
	plan := []step{openForm, openPage}
	for _, s := range selectedSteps {
		previous := instance.results.getCell(page.title, s.name, instance.name)
		if instance.getCommand(s) == "" {
			continue
		}
		if isFinished := previous.err != nil || previous.isValid() && previous.median() > slowStepMS; isFinished && !isListEvents(s) && page.kind != "download" {
			continue
		}
		for _, before := range s.before {
			before.name = ""
			plan = append(plan, before)
		}
		plan = append(plan, s)
	}
	return append(plan, openForm)
}

func isListEvents(s step) bool { return s.name == listEvents.name }

// runSteps runs one round of steps on page, and verifies each result.
func (instance interfaceInstance) runSteps(page widePage) {
	instance.results.getCell(page.title, openPage.name, instance.name) // so that its row comes first
	plan := instance.planSteps(page)
	placeholders := strings.NewReplacer("PAGE", instance.site.URL("/wide/%s/%d", page.kind, page.size), "FORM", instance.site.URL("/form"), "HERE", instance.workingDirectory(), "NEW", rand.Text())
	var commands [][]string
	for _, s := range plan {
		commands = append(commands, strings.Split(placeholders.Replace(instance.getCommand(s)), "|"))
	}
	commandResults := instance.execute(commands)
	eventLog := commandResults[slices.IndexFunc(plan, isListEvents)]
	saved := removeSavedFiles(instance.home)
	for i, s := range plan {
		if s.name == "" {
			if commandResults[i].err != nil || commandResults[i].ms > 5000 {
				log.Printf("wide: %s took %.0f ms to %s: %v", instance.name, commandResults[i].ms, commands[i][0], commandResults[i].err)
			}
			continue
		}
		err := cmp.Or(commandResults[i].err, checkContains(commandResults[i].output, s.expected))
		if s.expectedEvent != "" {
			err = cmp.Or(err, eventLog.err, checkContains(eventLog.output[max(0, strings.LastIndex(eventLog.output, listEvents.expected)):], " "+s.expectedEvent+" "))
		}
		if size := saved[s.savedExtension]; s.savedExtension != "" && (size == 0 || page.kind == "download" && size != int64(page.size)*site.Megabyte) {
			err = cmp.Or(err, fmt.Errorf("the saved file has an unexpected size of %d bytes", size))
		}
		cell := instance.results.getCell(page.title, s.name, instance.name)
		cell.add(commandResults[i].ms)
		cell.err = cmp.Or(cell.err, err)
	}
}

// removeSavedFiles removes what steps have saved, and returns the size for each extension.
func removeSavedFiles(home string) map[string]int64 {
	sizes := map[string]int64{}
	_ = filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if extension := filepath.Ext(path); err == nil && slices.Contains([]string{".png", ".pdf", ".bin"}, extension) {
			if info, err := entry.Info(); err == nil && os.Remove(path) == nil {
				sizes[extension] = info.Size()
			}
		}
		return nil
	})
	return sizes
}
