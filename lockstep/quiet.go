package lockstep

import (
	"time"

	"github.com/coopkit/coopkit/rules"
)

const (
	// quietAfter is how long a run has had no input before it may go quiet.
	quietAfter = time.Second
	// quietBeat is the time between packets of a quiet run. It is under the 200 ms after which an idle
	// path would send a heartbeat of its own.
	quietBeat = 180 * time.Millisecond
	// standLease is how long a guest's word holds that its input stands.
	standLease = time.Second
)

// quiescence tells when a turn-based run only waits: no input changes, and nor does the state.
// Steps still go on, but nobody could see them come in bursts.
type quiescence struct {
	quiet bool
	// hash is the state's at the last checkpoint, or in a quiet run when it was last checked.
	hash      rules.Hash
	checkedAt time.Duration
	// stirredAt is when a step last had news.
	stirredAt time.Duration
}

// hasNews reports whether a record holds more than whose input was on time. Those entries are one byte each.
func hasNews(record []byte) bool {
	for _, first := range record {
		if kind := entry(first & 0xf0); kind < entryOnTime || kind > entryMissing {
			return true
		}
	}
	return false
}

func (q *quiescence) stir(now time.Duration) { q.quiet, q.stirredAt = false, now }

// hashed takes the state's hash.
func (q *quiescence) hashed(now time.Duration, hash rules.Hash) {
	q.quiet = hash == q.hash && now-q.stirredAt >= quietAfter
	q.hash, q.checkedAt = hash, now
}

// watchQuiet ends the quiet once a timer of the game has changed the state.
func (h *Host) watchQuiet() (quiet bool) {
	if h.quiescence.quiet && h.clock.now-h.quiescence.checkedAt >= quietBeat {
		h.quiescence.hashed(h.clock.now, h.game.Hash())
	}
	return h.quiescence.quiet && h.phase == Running && !h.vote.open
}

// standIn gives the steps that are due the last sample of each guest whose input stands.
func (h *Host) standIn() {
	if h.holding || h.due > h.clock.now {
		return
	}
	due := h.log.next + rules.Step((h.clock.now-h.due)/h.timing.step)
	for _, g := range h.remotes {
		stands := g.stands && g.slot != rules.NoSlot && h.clock.now-g.link.heardAt < standLease
		end := min(due+1, min(g.has, g.sampled)+h.timing.reach) // it must still take steps and send samples
		for stands && g.received < end {
			g.take(g.received, &g.checked, h.log.next)
		}
	}
}

func (h *Host) dropSamples() { h.local.samples.dropBefore(h.simulated) }

// dropSamples keeps those that the host has stood in for and has yet to see, since one may hold a change.
func (g *guest) dropSamples() {
	if g.timing.mayGoQuiet && !g.timing.carryOn {
		g.sampleUpTo(g.simulated, g.clock.wall)
		g.local.samples.dropBefore(min(g.simulated, g.acked.sample))
	} else {
		g.local.samples.dropBefore(g.simulated)
	}
}

// stands reports whether a guest of a quiet run has nothing to say. It speaks up once it has missed a packet,
// so that a lossy link does not pass for a dead one, and when it is slow, so that the run waits for it.
func (g *guest) stands() bool {
	if !g.quiet || g.retakes() {
		return false
	}
	missedPacket := g.clock.now-g.uplink.heardAt > 2*quietBeat
	if missedPacket || g.ownSlowness() != 0 {
		return false
	}
	own, in := g.own(), &g.local
	if own == nil || own.Standing != Playing {
		return g.config.Watch
	}
	g.decoder.roster().lastSample(&g.confirmed, own.Peer)
	unchanged := in.now.same(&g.confirmed)
	for step := max(g.acked.sample, in.samples.first); step < in.samples.next; step++ {
		unchanged = unchanged && in.now.same(in.samples.at(step))
	}
	return unchanged && in.presses.len() == 0 && in.commands.len() == 0
}
