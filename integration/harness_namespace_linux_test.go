package integration

import (
	"fmt"
	"maps"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/sys/unix"
)

const namespaceVariable = "GLASS_TEST_NAMESPACE"

// runInNamespace runs the calling test again in new network and mount namespaces,
// which have no external route. It reports whether this is the inner run.
func runInNamespace(t *testing.T) bool {
	if os.Getenv(namespaceVariable) != "" {
		return true
	}
	isolate := func(cmd *exec.Cmd) *exec.Cmd {
		cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: unix.CLONE_NEWNET | unix.CLONE_NEWNS, Pdeathsig: unix.SIGKILL}
		if os.Geteuid() != 0 {
			cmd.SysProcAttr.Cloneflags = unix.CLONE_NEWUSER
			cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
			cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
		}
		return cmd
	}
	if out, err := isolate(exec.Command("ip", "link", "add", "type", "veth")).CombinedOutput(); err != nil {
		if os.Getenv("CI") == "" {
			t.Skipf("cannot make a network namespace with iproute2: %v %s", err, out)
		}
		t.Fatalf("CI must be able to make a network namespace with iproute2: %v %s", err, out)
	}
	timeout := time.Duration(0)
	if deadline, ok := t.Deadline(); ok {
		timeout = time.Until(deadline) * 9 / 10 // The inner run then reports its own timeout.
	}
	inner := isolate(exec.Command(os.Args[0], "-test.v", "-test.timeout="+timeout.String(), "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$"))
	inner.Env = append(os.Environ(), namespaceVariable+"=1", "GLASS_TEST_BINARY="+binaryPath)
	if out, err := inner.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Errorf("in the namespace: %v\n%s", err, out)
	} else {
		t.Logf("%s", out)
	}
	return false
}

func runIP(t *testing.T, commands string) {
	ip := exec.Command("ip", "-batch", "-")
	ip.Stdin = strings.NewReader(commands)
	if out, err := ip.CombinedOutput(); err != nil {
		t.Fatalf("ip: %v %s", err, out)
	}
}

// A networkNamespace runs a DNS server in the test's namespace, and records every
// queried name and every address that a TCP or UDP packet was sent to.
type networkNamespace struct {
	mu           sync.Mutex
	destinations map[string]bool
	updated      chan struct{}
}

// newNetworkNamespace makes 11.0.0.0/8 local, to simulate public hosts. Packets for other
// addresses go to a veth interface with an unused peer, where they are captured.
func newNetworkNamespace(t *testing.T, resolve func(name string) []netip.Addr) *networkNamespace {
	if interfaces, err := net.Interfaces(); err != nil || slices.ContainsFunc(interfaces, func(namespace net.Interface) bool { return namespace.Flags&net.FlagUp != 0 }) {
		t.Fatalf("this is not a fresh network namespace: %v %v", interfaces, err)
	}
	runIP(t, `link set lo up
		link add eth0 type veth peer name dead
		link set dead up
		link set eth0 up arp off
		address add 192.168.7.2/24 dev eth0
		route add default dev eth0
		route add local 11.0.0.0/8 dev lo
`)
	for path, text := range map[string]string{"/etc/resolv.conf": "nameserver 127.0.0.1\n", "/etc/nsswitch.conf": "passwd: files\nhosts: files dns\n"} {
		file := filepath.Join(t.TempDir(), "conf")
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if err := unix.Mount(file, path, "", unix.MS_BIND, ""); err != nil {
			t.Fatal(err)
		}
	}
	dns, err := net.ListenPacket("udp", "127.0.0.1:53")
	if err != nil {
		t.Fatal(err)
	}
	const everyProtocol = unix.ETH_P_ALL << 8 // in network byte order
	socket, err := unix.Socket(unix.AF_PACKET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, everyProtocol)
	if err != nil {
		t.Fatal(err)
	}
	_ = unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_RCVBUFFORCE, 64<<20)
	namespace := &networkNamespace{destinations: map[string]bool{}, updated: make(chan struct{}, 1)}
	go namespace.serveDNS(dns, resolve)
	go namespace.capturePackets(socket)
	return namespace
}

func (namespace *networkNamespace) recordDestination(destination string) {
	namespace.mu.Lock()
	defer namespace.mu.Unlock()
	namespace.destinations[destination] = true
	select {
	case namespace.updated <- struct{}{}:
	default:
	}
}

func (namespace *networkNamespace) hasDestination(destination string) bool {
	namespace.mu.Lock()
	defer namespace.mu.Unlock()
	return namespace.destinations[destination]
}

// drainDestinations returns and clears the recorded destinations. It first waits
// for a marker packet, so that all earlier packets have been captured.
func (namespace *networkNamespace) drainDestinations(t *testing.T) []string {
	const marker = "11.255.255.1"
	conn, err := net.Dial("udp", marker+":9")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprint(conn, "marker")
	for !namespace.hasDestination(marker) {
		<-namespace.updated
	}
	namespace.mu.Lock()
	defer namespace.mu.Unlock()
	delete(namespace.destinations, marker)
	destinations := slices.Sorted(maps.Keys(namespace.destinations))
	clear(namespace.destinations)
	return destinations
}

func (namespace *networkNamespace) capturePackets(socket int) {
	packet := make([]byte, 64)
	for {
		_, from, err := unix.Recvfrom(socket, packet, 0)
		if link, ok := from.(*unix.SockaddrLinklayer); err != nil || !ok || link.Pkttype != unix.PACKET_OUTGOING {
			continue
		}
		protocol, to, payload := packet[9], packet[16:20], packet[20:]
		if version := packet[0] >> 4; version == 6 {
			protocol, to, payload = packet[6], packet[24:40], packet[40:]
		} else if version != 4 {
			continue
		}
		const flagsOffset, syn = 13, 0x02
		if protocol == unix.IPPROTO_UDP || protocol == unix.IPPROTO_TCP && payload[flagsOffset] == syn {
			namespace.recordDestination(net.IP(to).String())
		}
	}
}

func (namespace *networkNamespace) serveDNS(conn net.PacketConn, resolve func(string) []netip.Addr) {
	packet := make([]byte, 1500)
	for {
		n, from, err := conn.ReadFrom(packet)
		var message dnsmessage.Message
		if err != nil || message.Unpack(packet[:n]) != nil || len(message.Questions) != 1 {
			continue
		}
		question := message.Questions[0]
		name := strings.TrimSuffix(question.Name.String(), ".")
		namespace.recordDestination(name)
		message.Response, message.RecursionAvailable, message.Additionals = true, true, nil
		if question.Type == dnsmessage.TypeA {
			for _, addr := range resolve(name) {
				message.Answers = append(message.Answers, dnsmessage.Resource{
					Header: dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class},
					Body:   &dnsmessage.AResource{A: addr.As4()},
				})
			}
		}
		if reply, err := message.Pack(); err == nil {
			_, _ = conn.WriteTo(reply, from)
		}
	}
}
