package integration

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// runInTerminal runs glass on a pseudo-terminal, and enters one of answers at each prompt.
func (cli *cliRunner) runInTerminal(answers []string, args ...string) commandResult {
	cli.t.Helper()
	mustSucceed := func(err error) {
		if err != nil {
			cli.t.Fatal(err)
		}
	}
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	mustSucceed(err)
	defer master.Close()
	mustSucceed(unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	mustSucceed(err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	mustSucceed(err)

	var stdout strings.Builder
	cmd := cli.newCommand(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, &stdout, terminal
	mustSucceed(cmd.Start())
	terminal.Close()
	transcript := ""
	for reader := bufio.NewReader(master); err == nil; {
		var word string
		word, err = reader.ReadString(' ')
		transcript += word
		if !strings.HasSuffix(transcript, "reject: ") && !strings.HasSuffix(transcript, "the session: ") && !strings.HasSuffix(transcript, "the endpoint: ") && word != "[y/N] " {
			continue
		}
		if len(answers) == 0 {
			cli.t.Fatalf("unexpected prompt:\n%s", transcript)
		}
		fmt.Fprintln(master, answers[0])
		answers = answers[1:]
	}
	_ = cmd.Wait() // The result has the exit code.
	if len(answers) > 0 {
		cli.t.Errorf("no prompt for %q:\n%s", answers, transcript)
	}
	return commandResult{cli.t, strings.Join(args, " "), cmd.ProcessState.ExitCode(), stdout.String(), transcript}
}
