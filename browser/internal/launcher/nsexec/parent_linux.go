package nsexec

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// Executable is the program to start with the result of BuildArguments.
const Executable = "/proc/self/exe"

// BuildArguments returns the argv of a child that listens on each IPv4 loopback
// ADDRESS:PORT and then executes command. Without addresses, the child does not
// configure the network. Its standard input must be a Unix socket, and it needs
// CAP_NET_ADMIN, which it drops.
func BuildArguments(addresses, command []string) []string {
	return append([]string{childName, strings.Join(addresses, ",")}, command...)
}

// ReceiveListeners returns the child's listening sockets, in the order of their
// addresses. Call it once the command has started.
func ReceiveListeners(socket *os.File, count int) ([]*os.File, error) {
	control := make([]byte, unix.CmsgSpace(4*count))
	_, controlLength, _, _, err := unix.Recvmsg(int(socket.Fd()), make([]byte, 1), control, unix.MSG_DONTWAIT|unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("cannot receive listeners from the network namespace: %w", err)
	}
	messages, err := unix.ParseSocketControlMessage(control[:controlLength])
	if err != nil || len(messages) != 1 {
		return nil, errors.New("the network namespace sent no listeners")
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	var files []*os.File
	for _, descriptor := range descriptors {
		files = append(files, os.NewFile(uintptr(descriptor), "listener"))
	}
	return files, err
}
