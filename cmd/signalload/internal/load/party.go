//go:build !js

package load

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// tickInterval is how often the clients of a room that is not whole look at their deadlines.
// Those of a whole room have none, so it wakes only for a message or an offer that is due.
const tickInterval = 50 * time.Millisecond

// party is the players of one room in a trial. One goroutine runs them all, and sees
// from above whether the room is whole.
type party struct {
	*endurance

	spec    rules.Spec
	opened  func()
	code    signal.Code
	members []*member
	// nextNode is the next newcomer's.
	nextNode int64
	conns    sync.WaitGroup
	woken    chan struct{}

	// now is the time of this step, and wakeAt that of the next unless a message comes.
	now, wakeAt time.Time
	clock       clock.Clock

	hosts  hostLog
	outage *outage

	closeAt, handOverAt, giveUpAt time.Time
	// open says that it has been whole, and closing that it ends when next it is.
	open, closing, ended bool
}

func newParty(e *endurance, netcode rules.Netcode, opened func()) *party {
	return &party{
		endurance: e, spec: rules.Spec{Name: game, Netcode: netcode, Grace: 2 * time.Minute}, opened: opened,
		nextNode: e.target.firstNode(), woken: make(chan struct{}, 1), hosts: hostLog{hosts: map[term][]signal.MemberID{}},
		closeAt: time.Now().Add(about(e.Lifetime)), handOverAt: time.Now().Add(about(e.Reign)),
	}
}

func about(mean time.Duration) time.Duration { return mean/2 + rand.N(mean) }

func (p *party) resilient() bool { return p.spec.Netcode == rules.Resilient }

func (p *party) any(is func(*member) bool) bool { return slices.ContainsFunc(p.members, is) }

// run returns when the room is closed or lost, and its connections have ended.
func (p *party) run() {
	began, alarm := time.Now(), time.NewTimer(0)
	for over := p.over.Done(); !p.ended && p.life.Err() == nil; {
		select {
		case <-p.woken:
		case <-alarm.C:
		case <-p.life.Done():
		case <-over:
			over = nil
			p.closeAt, p.giveUpAt = time.Now(), time.Now().Add(p.Settle)
		}
		p.now = time.Now()
		p.clock.Now = p.now.Sub(began) // not by Advance, which takes rare ticks for a sleep
		p.step()
		alarm.Reset(time.Until(p.wakeAt))
	}
	for _, m := range slices.Backward(p.members) {
		m.leave()
	}
	p.conns.Wait()
}

func (p *party) wake() {
	select {
	case p.woken <- struct{}{}:
	default:
	}
}

// due says whether a time has come, and otherwise has the party wake for it.
func (p *party) due(at time.Time) bool {
	if at.After(p.now) && at.Before(p.wakeAt) {
		p.wakeAt = at
	}
	return !at.After(p.now)
}

func (p *party) step() {
	p.wakeAt = p.now.Add(time.Hour)
	for _, m := range p.members {
		m.poll()
	}
	if !p.closing && p.due(p.closeAt) {
		p.closing = true // only after fresh exchanges, so that closing hides no loss
		p.demandProof()
	}
	switch {
	case p.ended || len(p.members) == 0:
	case p.whole():
		p.onWhole()
	case !p.giveUpAt.IsZero() && p.due(p.giveUpAt):
		p.lose(p.members[0], notWhole, p.describe())
	}
	if p.ended {
		return
	}
	p.handOver()
	for len(p.members) == 0 || len(p.members) < roomSize && p.code != "" {
		m := &member{party: p, route: p.target.route(p.nextNode), link: link{dueAt: p.now}}
		m.start(p.now)
		p.members = append(p.members, m)
		p.nextNode++
	}
	for _, m := range p.members {
		m.step()
	}
	if !p.whole() {
		p.due(p.now.Add(tickInterval))
	}
}

// whole says that all are connected under one host of theirs, and that every guest has
// exchanged offers with it since the last demand.
func (p *party) whole() bool {
	astray := func(m *member) bool { return !m.sameTerm(p.members[0]) || m.unproved() }
	return p.allIn() && p.any((*member).Hosting) && !p.any(astray)
}

func (p *party) allIn() bool { return len(p.members) == roomSize && !p.any((*member).disconnected) }

func (p *party) onWhole() {
	if o := p.outage; o != nil {
		o.recovered = p.now
		o.newHost = o.newHost || p.members[0].Room.Term != o.term
		p.endOutage()
	}
	if !p.open {
		p.open = true
		p.ledger.update(func() { p.ledger.Rooms++ })
		p.opened()
	}
	p.ended = p.closing
}

// handOver has a resilient room's host leave when its time is up, whatever state the room is in.
// It waits only for the last newcomer and successor, so that a long fault does not empty the room.
func (p *party) handOver() {
	wanted := p.resilient() && p.open && !p.closing
	if !wanted || !p.due(p.handOverAt) || p.any((*member).entering) {
		return
	}
	if i := slices.IndexFunc(p.members, (*member).Hosting); i >= 0 {
		p.members[i].leave()
		p.members = slices.Delete(p.members, i, i+1)
		p.handOverAt = p.now.Add(about(p.Reign))
	}
}

func (p *party) demandProof() {
	for _, m := range p.members {
		m.demandProof(p.now)
	}
}

// seated notes that a member is in. After trouble, only exchanges from now on count.
func (p *party) seated() {
	if p.outage == nil {
		return
	}
	p.demandProof()
	if p.outage.seated.IsZero() && p.allIn() {
		p.outage.seated = p.now
	}
}

// trouble notes that something has been wrong for a member since then. The cause is
// empty for an overdue exchange, which is noted at every step.
func (p *party) trouble(m *member, since time.Time, cause signal.Cause) {
	if p.outage == nil {
		p.outage = &outage{began: since, newHost: p.open && !p.any((*member).Hosting), members: map[*member]bool{}}
		for _, each := range p.members {
			p.outage.term = max(p.outage.term, each.Room.Term)
		}
		p.ledger.update(func() { p.ledger.Troubled++ })
	}
	if since.Before(p.outage.began) {
		p.outage.began = since
	}
	p.outage.members[m] = true
	if cause != "" {
		p.outage.causes = append(p.outage.causes, cause)
	}
}

func (p *party) endOutage() {
	p.ledger.update(func() {
		p.ledger.outages = append(p.ledger.outages, p.outage)
		p.ledger.Troubled--
	})
	p.outage = nil
}

func (p *party) lose(m *member, cause signal.Cause, text string) {
	p.trouble(m, p.now, cause)
	p.endOutage()
	loss := Loss{At: p.now, Code: p.code, Netcode: p.spec.Netcode, Cause: cause, Text: text}
	p.ledger.update(func() { p.ledger.Losses = append(p.ledger.Losses, loss) })
	p.ended = true
}

// describe says how each member sees the room.
func (p *party) describe() string {
	var views []string
	for _, m := range p.members {
		state := "connected"
		switch {
		case m.entering():
			views = append(views, "a newcomer is not in")
			continue
		case !m.Connected():
			state = "not connected"
		case m.unproved():
			state = "unanswered"
		}
		views = append(views, fmt.Sprintf("%d is %s with host %d in term %d", m.Seat.Self, state, m.Room.Host, m.Room.Term))
	}
	return strings.Join(views, "; ")
}
