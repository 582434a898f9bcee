//go:build !js

package load

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// Usage is what a process has taken.
type Usage struct {
	// CPU is its user and system time so far, on all threads.
	CPU time.Duration
	// Resident is its resident memory now, in bytes.
	Resident int64
}

// clockTick is the unit of the times in /proc, whatever the kernel's own.
const clockTick = 10 * time.Millisecond

// ReadUsage reads a process on this machine, which must run Linux.
func ReadUsage(pid int) (Usage, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return Usage{}, err
	}
	// proc(5) numbers the fields from 1, and the second, a name, may hold anything.
	const first, utime, stime, rss = 3, 14, 15, 24
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) <= rss-first {
		return Usage{}, fmt.Errorf("process %d has too few figures", pid)
	}
	var user, system, pages int64
	if _, err := fmt.Sscan(fields[utime-first]+" "+fields[stime-first]+" "+fields[rss-first], &user, &system, &pages); err != nil {
		return Usage{}, fmt.Errorf("reading process %d: %w", pid, err)
	}
	return Usage{CPU: time.Duration(user+system) * clockTick, Resident: pages * int64(os.Getpagesize())}, nil
}
