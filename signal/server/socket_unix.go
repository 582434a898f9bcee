//go:build unix

package server

import "syscall"

const rawSockets = true

// readNow and writeNow never wait, since Go's sockets are non-blocking.
func readNow(fd uintptr, p []byte) (int, error) {
	for {
		if n, err := syscall.Read(int(fd), p); err != syscall.EINTR {
			return n, err
		}
	}
}

func writeNow(fd uintptr, p []byte) (written int) {
	n, _ := syscall.Write(int(fd), p)
	return max(n, 0)
}
