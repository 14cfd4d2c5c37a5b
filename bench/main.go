// Command bench measures glass and its peers, on the same Chrome and the same
// pages, and checks every output. docs/speed.md describes the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"
)

type options struct {
	chrome, glass, pages string
	roundCount           int
	scale                float64
	write                bool

	workloads  []workload
	tools      []*tool
	interfaces []toolInterface
	widePages  []widePage
	steps      []step
	isPartial  bool // a flag filtered or scaled the run
}

func (o options) scaleSize(size int) int { return max(1, int(float64(size)*o.scale)) }

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	o, err := parseOptions(os.Args[1:])
	if err != nil {
		log.Print(err)
		os.Exit(2)
	}
	if err := runBenchmark(o); err != nil {
		log.Fatal(err)
	}
}

func parseOptions(args []string) (o options, err error) {
	flags := flag.NewFlagSet("go run ./bench", flag.ExitOnError)
	flags.StringVar(&o.chrome, "chrome", os.Getenv("GLASS_CHROME_PATH"), "the Chrome `binary` for all tools (default: the one that glass selects)")
	flags.StringVar(&o.glass, "glass", "", "measure this `binary` instead of building one")
	flags.StringVar(&o.pages, "pages", "", "outline the five largest .html files in this `directory`, not generated pages")
	flags.IntVar(&o.roundCount, "rounds", 0, "timed rounds of each workload (default: the workload's own count)")
	flags.Float64Var(&o.scale, "scale", 1, "multiply the sizes of wide pages, downloads and scrapes")
	flags.BoolVar(&o.write, "write", false, "put the figures and the chart into docs/speed.md")
	o.workloads, o.tools, o.interfaces, o.widePages, o.steps = workloads, listAllTools(), interfaces, widePages, steps
	addFilterFlag(flags, "workloads", &o.workloads, func(w workload) string { return w.name })
	addFilterFlag(flags, "tools", &o.tools, func(t *tool) string { return t.name })
	addFilterFlag(flags, "wide-interfaces", &o.interfaces, func(w toolInterface) string { return w.name })
	addFilterFlag(flags, "wide-pages", &o.widePages, func(p widePage) string { return p.name })
	addFilterFlag(flags, "wide-actions", &o.steps, func(s step) string { return s.name })
	_ = flags.Parse(args)
	flags.Visit(func(f *flag.Flag) {
		o.isPartial = o.isPartial || f.Name == "workloads" || f.Name == "tools" || f.Name == "scale" || strings.HasPrefix(f.Name, "wide-")
	})
	switch {
	case flags.NArg() > 0:
		return o, fmt.Errorf("unexpected %q; choose with --workloads", flags.Arg(0))
	case o.roundCount < 0 || !(o.scale > 0 && o.scale <= 100):
		return o, errors.New("--rounds must be positive, and --scale above 0 and at most 100")
	case o.write && o.isPartial:
		return o, errors.New("--write replaces all the figures, so it needs an unfiltered run at scale 1")
	}
	return o, nil
}

// addFilterFlag declares a flag that filters list by comma-separated name patterns.
func addFilterFlag[T any](flags *flag.FlagSet, flagName string, list *[]T, getName func(T) string) {
	all := *list
	var names []string
	for _, item := range all {
		names = append(names, getName(item))
	}
	flags.Func(flagName, "only these `names`, with commas and *: "+strings.Join(names, " "), func(value string) error {
		selected := map[string]bool{}
		for pattern := range strings.SplitSeq(value, ",") {
			found := false
			for _, name := range names {
				if matches, _ := path.Match(strings.TrimSpace(pattern), name); matches {
					selected[name], found = true, true
				}
			}
			if !found {
				return fmt.Errorf("%q matches none of %s", pattern, strings.Join(names, ", "))
			}
		}
		*list = slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !selected[getName(item)] })
		return nil
	})
}

func runBenchmark(o options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	h, err := newHarness(ctx, o)
	if err != nil {
		return err
	}
	defer h.close()
	for _, w := range h.workloads {
		start := time.Now()
		if err := w.run(h, ctx); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		if err := waitForDescendants(); err != nil {
			log.Printf("%s: %v", w.name, err)
		}
		log.Printf("%s took %v", w.name, time.Since(start).Round(time.Second))
	}
	report := h.formatReport(h.describeMachine(ctx))
	fmt.Print(report)
	if h.write {
		if err := h.writeDocs(report); err != nil {
			return err
		}
	}
	if failures := h.results.listFailures(); len(failures) > 0 {
		return fmt.Errorf("%d results were errors or incorrect outputs", len(failures))
	}
	return nil
}
