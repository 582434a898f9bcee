//go:build linux || darwin

package server

import (
	"net"

	"golang.org/x/sys/unix"
)

// maxUnsent is what the kernel may hold beyond the bytes that are on their way. The
// rest waits in the queue, where stale input can still be dropped. A proxy in front has
// buffers of its own, which this cannot limit.
const maxUnsent = 4 << 10

func limitUnsent(tcp *net.TCPConn) {
	if raw, err := tcp.SyscallConn(); err == nil {
		// A kernel that refuses only holds more.
		_ = raw.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, maxUnsent) })
	}
}
