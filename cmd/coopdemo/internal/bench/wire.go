package bench

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"
)

// headerSize is that of IPv4 and UDP.
const headerSize = 20 + 8

// wire is one direction of a link. It delays, drops and counts packets.
type wire struct {
	link     Link
	sent     atomic.Int64 // bytes, those of headers and of lost packets included
	inFlight sync.WaitGroup

	mu     sync.Mutex
	random *rand.Rand
}

func newWire(link Link, seed, direction uint64) *wire {
	return &wire{link: link, random: rand.New(rand.NewPCG(seed, direction))}
}

// carry gives each packet a timer of its own, so none waits behind another.
func (w *wire) carry(size int, send func()) {
	w.sent.Add(int64(size + headerSize))
	transit, lost := w.draw()
	if lost {
		return
	}
	w.inFlight.Add(1)
	time.AfterFunc(transit, func() {
		defer w.inFlight.Done()
		send()
	})
}

func (w *wire) draw() (transit time.Duration, lost bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	jitter := time.Duration((2*w.random.Float64() - 1) * float64(w.link.Jitter))
	return w.link.RoundTrip/2 + jitter, w.random.Float64() < w.link.Loss
}

// drain waits for the packets in flight. The senders must have stopped.
func (w *wire) drain() { w.inFlight.Wait() }
