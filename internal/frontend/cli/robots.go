package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"

	"example.com/glass/browser"
	"example.com/glass/hostguard"
	"example.com/glass/internal/action"
	"example.com/glass/internal/base/exitcode"
	"example.com/glass/internal/base/sanitize"
	"example.com/glass/robots"
)

type robotsCheckInput struct {
	URLs      []string `json:"urls" arg:"required" value:"URL" help:"the pages to ask about; with --file, a path will do"`
	File      string   `json:"file,omitempty" value:"FILE" help:"read this robots.txt, not each site's own"`
	UserAgent string   `json:"user_agent,omitempty" value:"NAME" help:"the crawler to ask for (default Glass)"`
}

type robotsResult struct {
	URL     string `json:"url"`
	Allowed bool   `json:"allowed"`
	Reason  string `json:"reason"`
}

func init() {
	register(command{name: "robots check", group: "jobs", summary: "Say whether robots.txt allows each URL, and by which rule",
		example: "robots check https://example.com/search"}, checkRobots)
}

func checkRobots(ctx context.Context, inv *invocation, in robotsCheckInput) error {
	urls, err := in.parseURLs()
	if err != nil {
		return action.UsageError(err)
	}
	agent := cmp.Or(in.UserAgent, browser.PoliteUserAgent())
	var decide func(context.Context, *url.URL) (robots.Decision, error)
	if in.File != "" {
		file, err := readRobots(in.File, agent)
		if err != nil {
			return action.UsageError(err)
		}
		decide = func(_ context.Context, u *url.URL) (robots.Decision, error) { return file.Decide(u), nil }
	} else {
		runner, done, err := inv.openRunner(runnerMode{})
		if err != nil {
			return err
		}
		defer done()
		if decide, err = runner.RobotsDecider(ctx, agent); err != nil {
			return err
		}
	}

	var exitError error
	for _, u := range urls {
		decision, err := decide(ctx, u)
		if refusal, ok := errors.AsType[*robots.Refusal](err); ok {
			decision.Reason = refusal.Reason
		} else if block, ok := errors.AsType[*hostguard.Block](err); ok {
			decision.Reason, exitError = block.Error(), block // reported at the end too, with the flags that allow it
		} else if err != nil {
			return err
		}
		label := "allowed"
		if !decision.Allowed {
			label, exitError = "disallowed", cmp.Or[error](exitError, &action.Failure{Code: exitcode.Denied})
		}
		result := robotsResult{inv.getRedactor().RedactValues(u.Redacted()), decision.Allowed, inv.getRedactor().RedactValues(decision.Reason)}
		if inv.JSON {
			_ = inv.printJSON(result) // stdout remembers a failure
		} else {
			fmt.Fprintln(inv.stdout, label, sanitize.Line(result.URL), sanitize.Line(result.Reason))
		}
	}
	return exitError
}

func (in robotsCheckInput) parseURLs() (urls []*url.URL, err error) {
	for _, input := range in.URLs {
		pathOnly := in.File != "" && strings.HasPrefix(input, "/")
		if pathOnly {
			input = "http://site" + input
		}
		u, err := hostguard.ParseURL(input)
		if err != nil {
			return nil, err
		}
		if u.Scheme != "http" && u.Scheme != "https" {
			return nil, fmt.Errorf("robots.txt governs http and https URLs, and %.200q is neither", input)
		}
		if pathOnly {
			u.Scheme, u.Host = "", ""
		}
		urls = append(urls, u)
	}
	return urls, nil
}

// readRobots parses the raw bytes, as a crawler would parse a response.
func readRobots(path, agent string) (*robots.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, robots.MaxSize+1))
	return robots.Parse(data, agent), err
}
