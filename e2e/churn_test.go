//go:build integration && !js

package e2e

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"go.uber.org/goleak"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/testing/testgame"
)

// Not parallel, since it counts for the whole process.
func TestJoiningAndLeavingLeakNothing(t *testing.T) {
	// The collector closes a forgotten socket, so it is kept away while memory lasts.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(256 << 20))

	w := realWorld(t, 0)
	goroutines, sockets := goleak.IgnoreCurrent(), countSockets()
	host := w.host(coop.HostOptions{})
	hosting := countSockets()
	spy := &spyRooms{Rooms: w.newRooms()}
	guest := w.add(testgame.Rules{}, spy)

	stages := []func() bool{
		func() bool { return true },
		spy.dialled.Load,
		spy.offered.Load,
		spy.answered.Load,
		func() bool { return last[coop.Lobby](guest).CanStart },
	}
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 200 {
		spy.reset()
		guest.events = nil
		guest.Join(host.code(), coop.JoinOptions{})
		// Frames come back to back, since on loopback a stage is shorter than a tick.
		for reached, deadline := stages[random.IntN(len(stages))], time.Now().Add(patience); !reached(); {
			if time.Sleep(100 * time.Microsecond); time.Now().After(deadline) {
				t.Fatalf("round %d is stuck: %v", round, guest.Debug().Err)
			}
			guest.frame()
			host.frame()
		}
		time.Sleep(time.Duration(random.IntN(3) * random.IntN(1000) * int(time.Microsecond)))

		// The host goes first now and then, but stays for the second half, to
		// show that it lets go of its guests without leaving itself.
		if round < 100 && random.IntN(5) == 0 {
			w.leave(host, guest)
			host.events = nil
			host.Host(coop.HostOptions{})
			w.until("the room opens again", func() bool { return host.code() != "" })
		}
		w.leave(guest)
		w.until("the host is alone", func() bool { return len(last[coop.Lobby](host).Players) == 1 })
	}

	w.until("the host has closed its links' sockets", func() bool { return countSockets() <= hosting })
	assert.Empty(t, all[coop.Failed](host))
	w.leave(host)
	w.until("every socket is closed", func() bool { return countSockets() <= sockets })
	goleak.VerifyNone(t, goroutines)
}

// countSockets returns zero on a system without /proc.
func countSockets() (n int) {
	files, _ := filepath.Glob("/proc/self/fd/*")
	for _, file := range files {
		if target, _ := os.Readlink(file); strings.HasPrefix(target, "socket:") {
			n++
		}
	}
	return n
}

// spyRooms tell how far a guest's seat has come.
type spyRooms struct {
	coop.Rooms

	dialled, offered, answered atomic.Bool
}

func (r *spyRooms) reset() {
	r.dialled.Store(false)
	r.offered.Store(false)
	r.answered.Store(false)
}

func (r *spyRooms) Dial() coop.Conn {
	r.dialled.Store(true)
	return spyConn{r.Rooms.Dial(), r}
}

type spyConn struct {
	coop.Conn

	spy *spyRooms
}

func (c spyConn) Send(m signal.Message) {
	if _, relay := m.(signal.Relay); relay {
		c.spy.offered.Store(true)
	}
	c.Conn.Send(m)
}

func (c spyConn) Poll() (signal.Message, error) {
	m, err := c.Conn.Poll()
	if _, relay := m.(signal.Relay); relay {
		c.spy.answered.Store(true)
	}
	return m, err
}
