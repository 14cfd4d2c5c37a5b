package cli

import (
	"fmt"
	"io"
	"log/slog"
	"os"

	"example.com/glass/internal/base/sanitize"
	"example.com/glass/internal/base/statedir"
)

// logTo sends the redacted debug trace to output, if --log-level is set.
func (inv *invocation) logTo(output io.Writer) {
	if inv.LogLevel != "" {
		handler := slog.NewTextHandler(output, &slog.HandlerOptions{Level: slog.LevelDebug})
		slog.SetDefault(slog.New(inv.getRedactor().NewLogHandler(handler)))
	}
}

// logToSessionFile sends the trace of a background session to a new private file, which stays open
// until the process exits. The command that starts the session relays the path from stderr.
func (inv *invocation) logToSessionFile(sessionName string) error {
	if inv.LogLevel == "" {
		return nil
	}
	directory, err := statedir.MakeSubdir("logs")
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(directory, sessionName+"-*.log")
	if err != nil {
		return fmt.Errorf("cannot create the log file for --log-level: %w", err)
	}
	fmt.Fprintf(inv.stderr, "session %s logs to %s\n", sessionName, sanitize.Line(file.Name()))
	inv.logTo(file)
	return nil
}
