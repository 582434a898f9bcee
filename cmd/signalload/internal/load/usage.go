//go:build !js

package load

import (
	"fmt"
	"time"

	"github.com/prometheus/procfs"
)

// Usage is what a process has taken.
type Usage struct {
	// CPU is its user and system time so far, on all threads.
	CPU time.Duration
	// Resident is its resident memory now, in bytes.
	Resident int64
}

// ReadUsage reads a process on this machine, which must run Linux.
func ReadUsage(pid int) (Usage, error) {
	process, err := procfs.NewProc(pid)
	var stat procfs.ProcStat
	if err == nil {
		stat, err = process.Stat()
	}
	if err != nil {
		return Usage{}, fmt.Errorf("reading process %d: %w", pid, err)
	}
	cpu := time.Duration(stat.CPUTime() * float64(time.Second))
	return Usage{CPU: cpu.Round(time.Millisecond), Resident: int64(stat.ResidentMemory())}, nil
}
