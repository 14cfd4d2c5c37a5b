package launcher

import (
	"fmt"
	"math"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"example.com/glass/browser/internal/launcher/nsexec"
)

// listIsolations returns the isolations to try, strongest first.
func listIsolations(config Config, sandbox bool) []Isolation {
	isolations := []Isolation{{NetworkNamespace: true, userNamespace: true}, {}}
	if os.Geteuid() == 0 {
		isolations = []Isolation{
			{Unprivileged: true, NetworkNamespace: true},
			{Unprivileged: true, NetworkNamespace: true, userNamespace: true},
			{NetworkNamespace: true, userNamespace: true},
			{Unprivileged: true},
			{userNamespace: true},
		}
		if !sandbox {
			isolations = append(isolations, Isolation{NetworkNamespace: true}, Isolation{})
		}
	}
	// The user nobody cannot read a named profile, or root's file: pages.
	canUseNobody := config.Strict && config.Profile == ""
	canUseNetworkNamespace := !config.Headed || hasDisplaySocketFile()
	isolations = slices.DeleteFunc(isolations, func(isolation Isolation) bool {
		return isolation.Unprivileged && !canUseNobody || isolation.NetworkNamespace && !canUseNetworkNamespace
	})
	for i := range isolations {
		isolations[i].Sandbox = sandbox
	}
	return isolations
}

// hasDisplaySocketFile reports whether the display server is reachable from another
// network namespace. An X11 server on TCP or on an abstract socket only is not.
func hasDisplaySocketFile() bool {
	display := os.Getenv("DISPLAY")
	number, isLocal := strings.CutPrefix(strings.TrimPrefix(display, "unix"), ":")
	number, _, _ = strings.Cut(number, ".")
	_, err := os.Stat("/tmp/.X11-unix/X" + number)
	return display == "" || isLocal && err == nil
}

// namespaces starts Chrome in new namespaces, through package nsexec.
type namespaces struct{ parentSocket, childSocket *os.File }

func (n *namespaces) configure(cmd *exec.Cmd, isolation Isolation, proxies []Proxy) error {
	if !isolation.NetworkNamespace && !isolation.userNamespace {
		return nil
	}
	attributes := cmd.SysProcAttr
	var addresses []string
	if isolation.NetworkNamespace {
		sockets, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			return err
		}
		n.parentSocket, n.childSocket = os.NewFile(uintptr(sockets[0]), "parent"), os.NewFile(uintptr(sockets[1]), "child")
		cmd.Stdin = n.childSocket
		attributes.Cloneflags, attributes.AmbientCaps = unix.CLONE_NEWNET, []uintptr{unix.CAP_NET_ADMIN}
		for _, proxy := range proxies {
			addresses = append(addresses, proxy.Server.Addr())
		}
	}
	cmd.Path, cmd.Args = nsexec.Executable, nsexec.BuildArguments(addresses, cmd.Args)
	if !isolation.userNamespace {
		return nil
	}
	attributes.Cloneflags |= unix.CLONE_NEWUSER
	mapID := func(id int) []syscall.SysProcIDMap {
		return []syscall.SysProcIDMap{{ContainerID: id, HostID: id, Size: 1}}
	}
	switch {
	case isolation.Unprivileged:
		attributes.UidMappings, attributes.GidMappings = mapID(NobodyUID), mapID(NobodyUID)
		attributes.GidMappingsEnableSetgroups = true // to drop root's supplementary groups
	case os.Geteuid() == 0:
		// Chrome sees UID 1, and keeps root's access to files through CAP_DAC_OVERRIDE.
		attributes.UidMappings, attributes.GidMappings = shiftIDMap("/proc/self/uid_map"), shiftIDMap("/proc/self/gid_map")
		attributes.AmbientCaps = append(attributes.AmbientCaps, unix.CAP_DAC_OVERRIDE, unix.CAP_SETPCAP)
	default:
		attributes.UidMappings, attributes.GidMappings = mapID(os.Geteuid()), mapID(os.Getegid())
	}
	return nil
}

// shiftIDMap maps every ID that the map file at path defines to that ID plus one.
func shiftIDMap(path string) (mappings []syscall.SysProcIDMap) {
	content, _ := os.ReadFile(path)
	for line := range strings.Lines(string(content)) {
		var firstID, parentID, count int64
		if _, err := fmt.Sscan(line, &firstID, &parentID, &count); err == nil && firstID < math.MaxInt32 {
			mappings = append(mappings, syscall.SysProcIDMap{ContainerID: int(firstID) + 1, HostID: int(firstID), Size: int(min(count, math.MaxInt32-firstID))})
		}
	}
	return mappings
}

// moveProxies makes each proxy serve its listener inside the network namespace, if there is one.
func (n *namespaces) moveProxies(proxies []Proxy) error {
	if n.parentSocket == nil {
		return nil
	}
	files, err := nsexec.ReceiveListeners(n.parentSocket, len(proxies))
	for i, file := range files {
		listener, listenErr := net.FileListener(file)
		_ = file.Close()
		if listenErr != nil {
			err = listenErr
			continue
		}
		proxies[i].Server.MoveToNamespace(listener)
	}
	return err
}

func (n *namespaces) close() {
	if n.parentSocket != nil {
		_, _ = n.parentSocket.Close(), n.childSocket.Close()
	}
}
