package cdpclient

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

// swapPipes gives Chrome in and out, and returns copies of the pipe ends that
// chromedp meant it to have. chromedp closes the originals.
func swapPipes(cmd *exec.Cmd, in, out *os.File) (commands, replies *os.File, err error) {
	const flag = "--remote-debugging-io-pipes="
	handles := cmd.SysProcAttr.AdditionalInheritedHandles
	commands, commandsErr := duplicate(handles[0])
	replies, repliesErr := duplicate(handles[1])
	handles[0], handles[1] = syscall.Handle(in.Fd()), syscall.Handle(out.Fd())
	for i, arg := range cmd.Args {
		if strings.HasPrefix(arg, flag) {
			cmd.Args[i] = fmt.Sprintf("%s%d,%d", flag, in.Fd(), out.Fd())
		}
	}
	return commands, replies, errors.Join(commandsErr, repliesErr)
}

func duplicate(handle syscall.Handle) (*os.File, error) {
	var twin windows.Handle
	self := windows.CurrentProcess()
	if err := windows.DuplicateHandle(self, windows.Handle(handle), self, &twin, 0, false, windows.DUPLICATE_SAME_ACCESS); err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(twin), "pipe"), nil
}
