//go:build !js

package load

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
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

// Reading is what a server has taken, so far or for some work.
type Reading struct {
	// Processes are in the same order in every reading.
	Processes []Usage
	NATS      Traffic
}

// Total sums the processes.
func (r Reading) Total() (total Usage) {
	for _, p := range r.Processes {
		total.CPU += p.CPU
		total.Resident += p.Resident
	}
	return total
}

func (r Reading) since(before Reading) (Reading, error) {
	a, b := r.NATS, before.NATS
	if a.InMessages < b.InMessages {
		return Reading{}, errors.New("NATS has restarted, and lost its counts")
	}
	used := Reading{NATS: Traffic{a.InMessages - b.InMessages, a.OutMessages - b.OutMessages, a.InBytes - b.InBytes, a.OutBytes - b.OutBytes}}
	for i, p := range r.Processes {
		used.Processes = append(used.Processes, Usage{p.CPU - before.Processes[i].CPU, p.Resident - before.Processes[i].Resident})
	}
	return used, nil
}

// Traffic is what a NATS server has taken in and sent out.
type Traffic struct {
	InMessages  int64 `json:"in_msgs"`
	OutMessages int64 `json:"out_msgs"`
	InBytes     int64 `json:"in_bytes"`
	OutBytes    int64 `json:"out_bytes"`
}

const maxVarzBytes = 1 << 20

// ReadTraffic reads the NATS server whose monitoring port has that URL.
func ReadTraffic(ctx context.Context, monitor string) (Traffic, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	url := strings.TrimSuffix(monitor, "/") + "/varz"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return Traffic{}, err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return Traffic{}, fmt.Errorf("reading NATS's monitor: %w", err)
	}
	defer func() { _ = response.Body.Close() }()
	var varz struct {
		Traffic

		ID string `json:"server_id"`
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxVarzBytes)).Decode(&varz); err != nil || varz.ID == "" {
		return Traffic{}, errors.Join(fmt.Errorf("the answer of %s (%s) is not a NATS server's", url, response.Status), err)
	}
	return varz.Traffic, nil
}
