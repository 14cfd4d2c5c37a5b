//go:build unix

package cdpclient

import (
	"errors"
	"os"
	"os/exec"

	"golang.org/x/sys/unix"
)

// swapPipes gives Chrome in and out, and returns copies of the pipe ends that
// chromedp meant it to have. chromedp closes the originals.
func swapPipes(cmd *exec.Cmd, in, out *os.File) (commands, replies *os.File, err error) {
	commands, commandsErr := duplicate(cmd.ExtraFiles[0])
	replies, repliesErr := duplicate(cmd.ExtraFiles[1])
	cmd.ExtraFiles = []*os.File{in, out}
	return commands, replies, errors.Join(commandsErr, repliesErr)
}

func duplicate(file *os.File) (*os.File, error) {
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	err = unix.SetNonblock(fd, true) // NewFile then uses the poller, so Close interrupts a Read.
	return os.NewFile(uintptr(fd), file.Name()), err
}
