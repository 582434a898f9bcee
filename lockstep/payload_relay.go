package lockstep

import (
	"time"

	"github.com/coopkit/coopkit/rules"
)

const (
	// A payload waits for no guest that has been silent for payloadSilence, or that takes
	// them at under leastPayloadRate bytes a second. Its step then holds up that guest alone.
	payloadSilence   = 2 * time.Second
	leastPayloadRate = 4 << 10
)

// payloadRelay is the host's queue of payloads. It keeps each until every guest has used it.
type payloadRelay struct {
	host  *Host
	queue ring[payloadID, payload]
	// landed is the first that no step has referred to.
	landed payloadID
	// credit is what the next step may spend on them.
	credit int
}

type payload struct {
	data []byte
	// from is nil once its sender has lost the slot or the link. If that comes back, so does the command.
	from   *remote
	number actionID
	step   rules.Step
}

// delivery is how far one guest has come in the queue.
type delivery struct {
	// Its link began at first. It has had the steps of those before used.
	first, used, acked, sent payloadID
	// cost is that of those from used to sent.
	cost int
	// dueAt is when it should have all that were sent.
	linkedAt, dueAt time.Duration
}

func (p *payloadRelay) newDelivery() delivery {
	return delivery{first: p.landed, used: p.landed, acked: p.landed, sent: p.landed, linkedAt: p.host.clock.now}
}

// acknowledge takes the count of those that have come on the guest's link.
func (d *delivery) acknowledge(count payloadID) {
	d.acked = max(d.acked, d.first+min(count, d.sent-d.first))
}

// offer queues those of a player's commands that should go as bulk. It stops at a step's worth,
// so that the players take turns.
func (p *payloadRelay) offer(g *remote, step rules.Step) {
	commands := &g.in.commands
	inline, offered := 0, 0
	for n := commands.first; n < commands.next && commands.at(n).step <= step && offered < stepPayloads; n++ {
		command := commands.at(n)
		size := len(command.data)
		if !command.offered && (!p.host.inline(command) || crowdedOut(size, inline)) {
			command.offered = true
			*p.queue.push() = payload{data: owned(command.data), from: g, number: n}
		}
		if command.offered {
			offered += payloadCost(command.data)
		} else {
			inline += sized(size)
		}
	}
}

// next returns the first payload if a step can refer to it now, or nil.
func (p *payloadRelay) next() *payload {
	if p.landed == p.queue.next {
		return nil
	}
	first := p.queue.at(p.landed)
	if first.from != nil && first.from.slot == rules.NoSlot {
		p.disown(first.from)
	}
	inTurn := first.from == nil || first.from.in.commands.first == first.number
	if !inTurn || payloadCost(first.data) > p.credit {
		return nil
	}
	for _, g := range p.host.remotes {
		if p.awaits(g) {
			return nil
		}
	}
	return first
}

func (p *payloadRelay) awaits(g *remote) bool {
	d, now := &g.payloads, p.host.clock.now
	silent := now-max(g.link.heardAt, d.linkedAt) >= payloadSilence
	tooSlow := d.acked != d.sent && now >= d.dueAt
	return g.slot != rules.NoSlot && d.acked <= p.landed && !silent && !tooSlow
}

func (p *payloadRelay) disown(g *remote) {
	for id := p.landed; id != p.queue.next; id++ {
		if waiting := p.queue.at(id); waiting.from == g {
			waiting.from = nil
			g.in.commands.at(waiting.number).offered = false
		}
	}
}

// land follows a step's reference to the payload that next has returned.
func (p *payloadRelay) land(step rules.Step) {
	first := p.queue.at(p.landed)
	first.step = step
	p.credit -= payloadCost(first.data)
	p.landed++
}

// refill precedes each step. The rate bounds the log.
func (p *payloadRelay) refill() {
	p.credit = min(stepPayloads, p.credit+stepPayloads/p.host.config.Spec.StepRate+1)
}

// send gives each guest what its window has room for, and forgets what all have used.
func (p *payloadRelay) send() {
	needed := p.landed
	for _, g := range p.host.remotes {
		if g.live {
			p.sendTo(g)
		}
		if g.admitted {
			needed = min(needed, g.payloads.used)
		}
	}
	for ; p.queue.first < needed; p.queue.first++ {
		*p.queue.at(p.queue.first) = payload{}
	}
}

func (p *payloadRelay) sendTo(g *remote) {
	d, h := &g.payloads, p.host
	for ; d.used < min(d.acked, p.landed) && p.queue.at(d.used).step < g.has; d.used++ {
		d.cost -= payloadCost(p.queue.at(d.used).data)
	}
	for ; d.sent != p.queue.next && d.cost < payloadWindow; d.sent++ {
		next := p.queue.at(d.sent)
		if d.acked == d.sent {
			d.dueAt = h.clock.now + SilenceLimit
		}
		d.cost += payloadCost(next.data)
		d.dueAt += time.Duration(len(next.data)) * time.Second / leastPayloadRate
		if next.from == g {
			h.out.bulk(g.seat.Peer, appendNumber(h.out.open(kindPayload), next.number+1), nil)
		} else {
			h.out.bulk(g.seat.Peer, append(h.out.open(kindPayload), 0), next.data)
		}
	}
}
