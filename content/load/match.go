package load

import (
	"bytes"
	"context"
	"sync"

	"github.com/coopkit/coopkit/content"
)

// A Match is the scope of one match after another: absent, loading or live. Its methods are safe
// from any goroutine, a hook or a stage, and only Tick runs the game's hooks.
type Match struct {
	options Options
	pool    pool

	mu         sync.Mutex
	latest     RequestID
	reported   RequestID // Options.Ended has heard of every request up to this one
	next       *request  // made, and not yet started
	current    *request  // started, and possibly ended
	live       *scope    // the world of current
	generation Generation
	keepsakes  keepsakes
	off        map[string]bool // services that are switched off
	headless   bool
	sharing    bool
	ticking    bool
}

// New returns a match that is absent. It has no goroutine but while a stage runs.
func New(options Options) *Match {
	return &Match{options: options, pool: pool{free: options.workers(), start: options.Go}, off: map[string]bool{}}
}

// Load asks for the match that the host's settings describe, and retires any load under way.
// The work starts on a tick. It never blocks.
func (m *Match) Load(settings []byte) RequestID { return m.LoadFrom(settings, nil) }

// LoadFrom is Load with another player's [Status.Layers] in place of what the plan's layers give. Those
// that can be read still supply the pictures, sounds and fonts that it does not carry.
func (m *Match) LoadFrom(settings []byte, layers *content.Set) RequestID {
	m.mu.Lock()
	defer m.mu.Unlock()
	if r := m.current; r != nil && !r.complete() {
		r.cancel()
	}
	m.latest++
	m.next = &request{match: m, id: m.latest, settings: bytes.Clone(settings), given: layers, stage: "layers"}
	return m.latest
}

// Cancel ends a request, unless it has ended already. Its stages stop at their next checkpoint.
func (m *Match) Cancel(id RequestID) {
	m.mu.Lock()
	defer m.mu.Unlock()
	unstarted := m.next != nil && m.next.id == id
	if unstarted {
		m.next = nil
	}
	r := m.current
	if r == nil {
		return
	}
	// The match that a request replaces is torn down, even if the request never started.
	if unstarted || r.id == id && !r.taken {
		r.cancel()
	}
}

// Teardown cancels any load, and has the next tick take the live world down. It never blocks.
func (m *Match) Teardown() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.next = nil
	if m.current != nil {
		m.current.cancel()
	}
}

// Idle returns a channel that is closed once no stage is running, at once if none is.
func (m *Match) Idle() <-chan struct{} { return m.pool.idle() }

// Tick resolves what was asked since the last one, and runs the hooks on the caller's goroutine.
// A teardown wins over an install, and an install over a new load, which waits one tick.
// A call made while another runs only reports.
func (m *Match) Tick() Status {
	if m.beginTick() {
		defer m.locked(func() { m.ticking = false })
		m.leave()
		if installed := m.settle(); !installed {
			m.turnRound()
			m.start()
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.status()
}

func (m *Match) locked(do func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	do()
}

func (m *Match) beginTick() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	first := !m.ticking
	m.ticking = true
	return first
}

// leave takes down a live world that was torn down or is being replaced.
func (m *Match) leave() {
	var leaving *scope
	m.locked(func() {
		if m.live != nil && (m.current.cancelled || m.next != nil) {
			leaving, m.live = m.live, nil
			m.current.cancel()
		}
	})
	if leaving != nil {
		leaving.close()
	}
}

// settle ends the current request if it has come to an end, and reports whether it was installed.
func (m *Match) settle() (installed bool) {
	r, installed := m.takeEnded()
	if r == nil {
		return false
	}
	if installed {
		if err := m.install(r); err != nil {
			m.locked(func() { r.failure, installed = err, false })
		}
	}
	r.releaseIfAbandoned()
	m.reportEnd(r.outcome(installed))
	return installed
}

// takeEnded returns the current request once, when it has stopped or is complete.
func (m *Match) takeEnded() (r *request, complete bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r = m.current
	if r == nil || r.taken {
		return nil, false
	}
	r.taken = r.stopped() || r.complete()
	if !r.taken {
		return nil, false
	}
	return r, r.complete()
}

// start begins the newest request once the one before is out of the way. Those between the two
// never began, so a count is all that was kept of them.
func (m *Match) start() {
	var r *request
	last := m.reported
	m.locked(func() {
		if m.current != nil && !m.current.taken {
			return
		}
		last = m.latest
		if m.next != nil {
			last--
		}
		if m.next != nil && m.live == nil {
			r, m.next = m.next, nil
			m.current = r
			r.ctx, r.stop = context.WithCancel(context.Background())
			r.unfinished = 1
		}
	})
	for m.reported < last {
		m.reportEnd(Outcome{Request: m.reported + 1, End: Cancelled}, "")
	}
	if r != nil {
		m.pool.add(r.read)
	}
}

func (m *Match) reportEnd(outcome Outcome, name string) {
	m.reported = outcome.Request
	m.options.log(logLine(outcome, name))
	if m.options.Ended != nil {
		m.hook("Ended", func() { m.options.Ended(outcome) })
	}
}

// hook runs code of the game's whose panic must not keep the next hook from running.
func (m *Match) hook(name string, call func()) {
	if call == nil {
		return
	}
	if err := guarded(func() error { call(); return nil }); err != nil {
		m.options.log("load: " + name + ": " + err.Error())
	}
}
