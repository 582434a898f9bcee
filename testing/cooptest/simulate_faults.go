package cooptest

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/coopkit/coopkit/coop"
)

type repair struct {
	at   time.Duration
	what string
	undo func()
}

func (w *world[G]) repair(now time.Duration) {
	w.repairs = slices.DeleteFunc(w.repairs, func(r repair) bool {
		if r.at <= now {
			w.log("no more: %s", r.what)
			r.undo()
		}
		return r.at <= now
	})
}

// lasting starts a fault, and returns how long it will last: mostly a moment, and
// now and then past every time-out.
func (w *world[G]) lasting(what string, set func(on bool)) time.Duration {
	d := w.upTo([]time.Duration{time.Second, 5 * time.Second, 15 * time.Second}[w.random.IntN(3)])
	w.log("for %v: %s", d, what)
	set(true)
	w.repairs = append(w.repairs, repair{w.table.Now() + d, what, func() { set(false) }})
	return d
}

func (w *world[G]) alive() []*program[G] {
	return slices.DeleteFunc(slices.Clone(w.programs), func(p *program[G]) bool { return !p.alive() })
}

// living picks a program that is alive, and favours the host.
func (w *world[G]) living() *program[G] {
	alive := w.alive()
	if len(alive) == 0 {
		return nil
	}
	if i := slices.IndexFunc(alive, (*program[G]).hosts); i >= 0 && w.random.IntN(3) == 0 {
		return alive[i]
	}
	return alive[w.random.IntN(len(alive))]
}

func (p *program[G]) hosts() bool {
	stats := p.Stats()
	return p.started() && int(stats.Host) < len(stats.Players) && stats.Players[stats.Host].ID == p.id()
}

func (p *program[G]) id() coop.MemberID { return p.lobby.Self }

func (p *program[G]) String() string { return fmt.Sprintf("program %d", p.Index) }

func (w *world[G]) fault() {
	p, other := w.living(), w.living()
	if p == nil {
		return
	}
	switch kind := w.random.IntN(31); {
	case kind >= 28:
		p.trouble += 2 * time.Second
		if kind == 28 {
			w.log("%v loses UDP for good", p)
			p.Endpoint.SetUDPBlocked(true)
		} else {
			w.lasting(p.String()+" has no UDP", p.Endpoint.SetUDPBlocked)
		}
	case kind < 12:
		w.networkFault(kind/2, p, other)
	case kind < 14:
		p.trouble += w.lasting(p.String()+" is frozen", func(on bool) { p.Frozen = on || p.killed })
	case kind < 17:
		w.log("%v is killed", p)
		p.Kill()
		p.killedAt = w.table.Now()
		w.maybeRestart(p)
	case kind < 18:
		w.log("%v steps away", p)
		p.left = true
		p.StepAway()
		w.maybeRestart(p)
	case kind < 19:
		w.restart(p)
	case kind < 20:
		w.log("%v leaves", p)
		p.left, p.kicked = true, true
		p.Leave()
	case kind < 23:
		newcomer := w.add(nil)
		newcomer.watching = kind == 22
		w.log("%v joins (watching: %v)", newcomer, newcomer.watching)
		newcomer.Join(string(w.table.Code), coop.JoinOptions{Spectate: newcomer.watching, Couch: w.couchFor(newcomer, 1)})
	case kind < 25:
		w.log("%v kicks %v, if it hosts", p, other)
		other.kicked = true
		if p != other && p.hostsRoom() {
			other.dismissed = true
		}
		p.Kick(other.id())
	case kind < 27:
		w.log("the server restarts")
		w.countRestart(0)
		w.table.Network.RestartServer()
	default:
		w.countRestart(w.lasting("the server is dead", w.table.Network.SetServerDown))
	}
}

// narrow gives a program a slow uplink, and mostly a path that drops full packets.
func (w *world[G]) narrow() {
	p := w.living()
	if p == nil {
		return
	}
	c := Conditions{Delay: w.upTo(40 * time.Millisecond), Bandwidth: 1e6 + w.random.IntN(4e6), MTU: []int{0, 1000, 1200}[w.random.IntN(3)]}
	w.log("%v has %+v", p, c)
	p.Endpoint.SetConditions(c)
}

// starve overloads a program's processor for a while.
func (w *world[G]) starve() {
	p := w.living()
	if p == nil {
		return
	}
	load := Starvation{Gap: w.upTo([]time.Duration{100 * time.Millisecond, 4 * time.Second}[w.random.IntN(2)]), Lag: w.upTo(8 * time.Second)}
	p.trouble += w.lasting(fmt.Sprintf("%v is starved with %+v", p, load), func(on bool) {
		if on {
			p.Starve(load)
		} else {
			p.Starve(Starvation{})
		}
	})
}

// rareEvent now and then adds an outage of up to the grace, or has the host call a rematch.
func (w *world[G]) rareEvent() {
	alive := w.alive()
	if len(alive) == 0 {
		return
	}
	victim := alive[w.scenario.IntN(len(alive))]
	outage := time.Duration(w.scenario.Int64N(int64(w.spec.Grace)))
	switch w.scenario.IntN(24) {
	case 0:
		victim.trouble += outage
		w.cutOff(outage, victim)
	case 1:
		w.countOutage(outage)
		w.cutOff(outage, alive...)
	case 2:
		if victim.reconnecting {
			w.log("%v goes on alone", victim)
			victim.kicked = true // it gives up its seat
			victim.GoOnAlone()
		}
	case 3, 4, 5, 6, 7, 8:
		for _, p := range alive {
			if report, ok := p.flow.InAfterAction(); ok && p.hosts() && !p.roomless {
				w.log("%v calls a rematch", p)
				report.Rematch()
			}
		}
	}
}

func (w *world[G]) cutOff(outage time.Duration, programs ...*program[G]) {
	w.log("for %v: %v have no network", outage, programs)
	for _, p := range programs {
		p.Endpoint.SetCut(true)
	}
	w.pass(outage)
	w.log("no more: %v have no network", programs)
	for _, p := range programs {
		p.Endpoint.SetCut(false)
	}
}

// countOutage notes a time in which nobody reaches the server, and so nobody can bring a lost room back.
func (w *world[G]) countOutage(outage time.Duration) {
	w.serverAway += outage
	w.reachableAt = max(w.reachableAt, w.table.Now()+outage)
	if w.table.Now() < w.roomBackBy {
		w.roomBackBy += outage
	}
}

func (w *world[G]) countRestart(down time.Duration) {
	const slowestReturn = 4 * time.Second
	w.serverAway += down
	w.roomBackBy = max(w.roomBackBy, w.table.Now()+down+slowestReturn, w.reachableAt+slowestReturn)
}

func (w *world[G]) networkFault(kind int, p, other *program[G]) {
	net := w.table.Network
	switch kind {
	case 0:
		c := Conditions{Delay: w.upTo(150 * time.Millisecond), Jitter: w.upTo(50 * time.Millisecond), Loss: w.random.Float64() * 0.3, Duplication: w.random.Float64() * 0.3}
		w.log("%v has %+v", p, c)
		p.Endpoint.SetConditions(c)
	case 1, 2:
		d := w.lasting(fmt.Sprintf("%v cannot reach %v (nor back: %v)", p, other, kind == 2), func(on bool) {
			net.SetBlocked(p.Endpoint, other.Endpoint, on)
			net.SetBlocked(other.Endpoint, p.Endpoint, on && kind == 2)
		})
		p.trouble, other.trouble = p.trouble+d, other.trouble+d
	case 3:
		p.trouble += w.lasting(p.String()+" has no network", func(on bool) { p.Endpoint.SetCut(on || p.killed) })
	case 4:
		w.log("%v changes its address", p)
		p.Endpoint.Move()
		p.trouble += 5 * time.Second
	case 5:
		w.countOutage(w.lasting("the server is out of reach", net.SetServerCut))
	}
}

func (w *world[G]) maybeRestart(p *program[G]) {
	if w.random.IntN(3) > 0 {
		w.pass(w.upTo(3 * time.Second))
		w.restart(p)
	}
}

func (w *world[G]) restart(p *program[G]) {
	if p.Token() == "" {
		return
	}
	next := w.add(p)
	w.log("%v comes with the token of %v", next, p)
	next.watching, next.trouble = p.watching, p.trouble+3*time.Second
	p.replaced = true
	next.Join("", coop.JoinOptions{Token: p.Token(), Couch: make([]coop.LocalPlayer, p.first().couch)})
}

// heal ends every fault, and waits for each seat to play or to fail.
func (w *world[G]) heal() {
	w.repair(math.MaxInt64)
	w.log("the network heals")
	for _, p := range w.programs {
		p.Endpoint.SetConditions(Conditions{Delay: 10 * time.Millisecond})
	}
	w.settle()
	w.table.OnFrame = nil
	// What was pressed in a long outage takes as many steps to land.
	for before := -1; before != w.landed(); w.settle() {
		before = w.landed()
	}
}

// settle waits until every seat has played, or rested, for a while.
func (w *world[G]) settle() {
	const steady = 3 * time.Second
	deadline, since := w.table.Now()+w.spec.Grace+2*time.Minute, w.table.Now()
	for w.table.Now()-since < steady {
		w.pass(steady / 6)
		i := slices.IndexFunc(w.programs, w.unsettled)
		if i < 0 {
			continue
		}
		since = w.table.Now()
		if since > deadline {
			w.Fatalf("%v neither plays nor fails: it is %s, with %+v", w.programs[i], w.programs[i].Phase(), w.programs[i].Stats())
		}
	}
}

func (w *world[G]) unsettled(p *program[G]) bool {
	if !p.alive() {
		return false
	}
	return !p.playing() || w.onDeadLineage(p) || w.inEndedRun(p)
}

// inEndedRun reports whether a player plays on in a run whose ending is lost with all who had it.
// It is paid once it has come to the end itself.
func (w *world[G]) inEndedRun(p *program[G]) bool {
	if p.Phase() != coop.PhaseRunning || !p.canHost() {
		return false
	}
	_, ended := w.ends[p.history.latest().Run]
	return ended
}

// landed counts the presses and commands in all programs' states.
func (w *world[G]) landed() (n int) {
	for _, p := range w.programs {
		if p.witness.trace == nil {
			continue
		}
		for _, slot := range &p.witness.trace.Slots {
			n += len(slot.Commands) + slot.pressCount()
		}
	}
	return n
}

// onDeadLineage reports whether a program plays on in a term that another has
// followed.
func (w *world[G]) onDeadLineage(p *program[G]) bool {
	return p.Phase() == coop.PhaseRunning && p.history.fork() == 0 && slices.ContainsFunc(w.programs, func(other *program[G]) bool {
		return other.alive() && other.history.fork() == 0 && other.Stats().Term > p.Stats().Term
	})
}
