package hostguard

import (
	"encoding/binary"
	"errors"
	"net/netip"

	"golang.org/x/sys/unix"
)

// The layouts below are those of linux/inet_diag.h.

type diagSocketID struct {
	LocalPort, RemotePort [2]byte
	Local, Remote         [16]byte
	Interface             uint32
	Cookie                uint64
}

type diagRequest struct {
	Header                          unix.NlMsghdr
	Family, Protocol, Extensions, _ uint8
	States                          uint32
	ID                              diagSocketID
}

type diagReply struct {
	Header                                     unix.NlMsghdr
	Family, State, Timer, Retransmits          uint8
	ID                                         diagSocketID
	Expires, ReadQueue, WriteQueue, UID, Inode uint32
}

// lookupSocketUID returns the owner of one IPv4 TCP socket. sock_diag does a hash
// lookup, whereas reading /proc/net/tcp iterates over every socket on the machine.
func lookupSocketUID(local, remote netip.AddrPort) (int, error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return 0, err
	}
	defer func() { _ = unix.Close(fd) }()

	const anyState, noCookie = ^uint32(0), ^uint64(0)
	request := diagRequest{Family: unix.AF_INET, Protocol: unix.IPPROTO_TCP, States: anyState, ID: diagSocketID{Cookie: noCookie}}
	request.Header = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	binary.BigEndian.PutUint16(request.ID.LocalPort[:], local.Port())
	binary.BigEndian.PutUint16(request.ID.RemotePort[:], remote.Port())
	copy(request.ID.Local[:], local.Addr().AsSlice())
	copy(request.ID.Remote[:], remote.Addr().AsSlice())
	message, err := binary.Append(nil, binary.NativeEndian, request)
	if err != nil {
		return 0, err
	}
	if err := unix.Sendto(fd, message, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return 0, err
	}

	// The kernel has queued its response by the time Sendto returns.
	response := make([]byte, 1024)
	n, _, err := unix.Recvfrom(fd, response, unix.MSG_DONTWAIT)
	if err != nil {
		return 0, err
	}
	var found diagReply
	if _, err := binary.Decode(response[:n], binary.NativeEndian, &found); err != nil {
		return 0, err
	}
	// A closed socket has no inode and reports user 0, and a failed lookup may find a listener instead.
	if found.Header.Type != unix.SOCK_DIAG_BY_FAMILY || found.Inode == 0 || found.ID.RemotePort != request.ID.RemotePort {
		return 0, errors.New("no such socket")
	}
	return int(found.UID), nil
}
