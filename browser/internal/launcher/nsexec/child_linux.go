package nsexec

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const childName = "glass-nsexec"

// Package initialization is locked to the main thread, so the per-thread
// capability changes below apply to the thread that calls execve.
func init() {
	if len(os.Args) > 2 && os.Args[0] == childName {
		fmt.Fprintln(os.Stderr, runChild(os.Args[1], os.Args[2:]))
		os.Exit(1)
	}
}

// runChild returns only on failure.
func runChild(addresses string, command []string) error {
	if addresses != "" {
		if err := configureInterfaces(); err != nil {
			return fmt.Errorf("cannot configure the network namespace: %w", err)
		}
		if err := sendListeners(strings.Split(addresses, ",")); err != nil {
			return fmt.Errorf("cannot listen in the network namespace: %w", err)
		}
	}
	if err := dropSetupCapabilities(); err != nil {
		return fmt.Errorf("cannot drop capabilities in the namespace: %w", err)
	}
	return fmt.Errorf("exec %s: %w", command[0], unix.Exec(command[0], command, os.Environ()))
}

// configureInterfaces enables loopback, and adds a veth pair with both ends inside
// the namespace. It carries no traffic, but without it navigator.onLine is false.
func configureInterfaces() error {
	if err := createVethPair(); err != nil {
		return err
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	ioctl := func(name string, operation uint, setValue func(*unix.Ifreq)) {
		request, _ := unix.NewIfreq(name) // fails only for a name longer than IFNAMSIZ
		setValue(request)
		err = cmp.Or(err, unix.IoctlIfreq(socket, operation, request))
	}
	// An MTU below 1280 disables IPv6. Its link-local address would appear a second
	// later, and Chrome would abort requests with ERR_NETWORK_CHANGED.
	for _, name := range []string{"veth0", "veth1"} {
		ioctl(name, unix.SIOCSIFMTU, func(request *unix.Ifreq) { request.SetUint32(1000) })
	}
	ioctl("veth0", unix.SIOCSIFADDR, func(request *unix.Ifreq) { _ = request.SetInet4Addr([]byte{192, 0, 2, 1}) })
	for _, name := range []string{"lo", "veth0", "veth1"} {
		ioctl(name, unix.SIOCSIFFLAGS, func(request *unix.Ifreq) { request.SetUint16(unix.IFF_UP) })
	}
	return err
}

// createVethPair creates veth0 and veth1, as `ip link add type veth` does.
func createVethPair() error {
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
	if err != nil {
		return err
	}
	type newLinkRequest struct {
		Header         unix.NlMsghdr
		Link           unix.IfInfomsg
		LinkInfo, Kind unix.RtAttr
		KindName       [4]byte
	}
	request := newLinkRequest{
		LinkInfo: unix.RtAttr{Type: unix.IFLA_LINKINFO, Len: 2*unix.SizeofRtAttr + 4},
		Kind:     unix.RtAttr{Type: unix.IFLA_INFO_KIND, Len: unix.SizeofRtAttr + 4},
		KindName: [4]byte([]byte("veth")),
	}
	request.Header = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.RTM_NEWLINK, Flags: unix.NLM_F_REQUEST | unix.NLM_F_CREATE}
	message, err := binary.Append(nil, binary.NativeEndian, request)
	if err != nil {
		return err
	}
	// The kernel handles the request synchronously. If it fails, so do the ioctls on veth0.
	return unix.Sendto(socket, message, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK})
}

func sendListeners(addresses []string) error {
	var sockets []int
	for _, text := range addresses {
		address, err := netip.ParseAddrPort(text)
		if err != nil {
			return err
		}
		socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			return err
		}
		if err := cmp.Or(unix.Bind(socket, &unix.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())}), unix.Listen(socket, unix.SOMAXCONN)); err != nil {
			return err
		}
		sockets = append(sockets, socket)
	}
	return unix.Sendmsg(unix.Stdin, []byte{0}, unix.UnixRights(sockets...), nil, 0)
}

// dropSetupCapabilities leaves the command no inheritable or ambient capability
// except CAP_DAC_OVERRIDE, if the parent granted that.
func dropSetupCapabilities() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	if sets[0].Inheritable &= 1 << unix.CAP_DAC_OVERRIDE; sets[0].Inheritable != 0 {
		// Otherwise access(2) ignores the capabilities of a non-zero UID.
		const secbitNoSetuidFixup = 1 << 2
		if err := unix.Prctl(unix.PR_SET_SECUREBITS, secbitNoSetuidFixup, 0, 0, 0); err != nil {
			return err
		}
	}
	sets[1].Inheritable = 0
	return unix.Capset(&header, &sets[0])
}
