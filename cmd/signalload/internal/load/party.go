//go:build !js

package load

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coopkit/coopkit/signal"
)

// proof numbers a party's demands that every guest exchange offers anew, from 1.
type proof int

// party is the players of one room in a trial. One goroutine runs them all, and sees
// from above whether the room is whole.
type party struct {
	*endurance

	resilient bool
	opened    func()
	code      signal.Code
	members   []*member
	// nextNode is the next newcomer's.
	nextNode int

	connect func(*member) *line
	// now is the time of this step, and wakeAt that of the next unless news comes.
	now, wakeAt time.Time

	// hosts has every host that a roster has shown for a term.
	hosts  map[term][]signal.MemberID
	proof  proof
	outage *outage

	closeAt, handOverAt, giveUpAt time.Time
	// open says that it has been whole, and closing that it ends when next it is.
	open, closing, ended bool
}

// term has a code since a Create that is tried again opens another room.
type term struct {
	code   signal.Code
	number uint32
}

func newParty(e *endurance, resilient bool, opened func()) *party {
	now := time.Now()
	return &party{
		endurance: e, resilient: resilient, opened: opened, nextNode: e.target.firstNode(), now: now,
		hosts: map[term][]signal.MemberID{}, proof: 1, closeAt: now.Add(about(e.Lifetime)), handOverAt: now.Add(about(e.Reign)),
	}
}

func about(mean time.Duration) time.Duration { return mean/2 + rand.N(mean) }

// run returns when the room is closed or lost, and its connections have ended.
func (p *party) run(ctx context.Context) {
	inbox := make(chan news, outboxSize)
	var lines sync.WaitGroup
	p.connect = func(m *member) *line {
		ctx, hangUp := context.WithCancel(ctx)
		l := &line{member: m, outbox: make(chan signal.Message, outboxSize), hangUp: hangUp}
		l.node.Store(int64(m.node))
		lines.Go(func() { l.run(ctx, p.target, func(n news) { inbox <- n }) })
		return l
	}
	p.play(ctx, inbox)
	for _, m := range slices.Backward(p.members) {
		m.leave()
	}
	go func() {
		lines.Wait()
		close(inbox)
	}()
	for n := range inbox {
		p.hear(n)
	}
}

func (p *party) play(ctx context.Context, inbox <-chan news) {
	alarm := time.NewTimer(0)
	defer alarm.Stop()
	for over := p.over; !p.ended; {
		select {
		case n := <-inbox:
			p.now = time.Now()
			p.hear(n)
		case <-alarm.C:
			p.now = time.Now()
		case <-over:
			p.now, over = time.Now(), nil
			p.closeAt, p.giveUpAt = p.now, p.now.Add(p.Settle)
		case <-ctx.Done():
			return
		}
		if !p.ended {
			p.step()
			alarm.Reset(time.Until(p.wakeAt))
		}
	}
}

// due says whether a time has come, and otherwise has the party wake for it.
func (p *party) due(at time.Time) bool {
	if at.After(p.now) {
		p.wakeBy(at)
		return false
	}
	return true
}

func (p *party) wakeBy(at time.Time) {
	if at.Before(p.wakeAt) {
		p.wakeAt = at
	}
}

func (p *party) hear(n news) {
	if r, ok := n.message.(signal.Roster); ok {
		p.noteHost(term{n.code, r.Term}, r.Host)
	}
	switch m := n.line.member; {
	case n.line != m.line:
	case n.end != nil:
		m.onError(n.end)
	default:
		m.onMessage(n.message)
	}
}

func (p *party) noteHost(t term, host signal.MemberID) {
	known := p.hosts[t]
	if host == 0 || slices.Contains(known, host) {
		return
	}
	p.hosts[t] = append(known, host)
	switch {
	case len(known) == 1:
		p.ledger.double(DoubledTerm{p.now, t.code, t.number, [2]signal.MemberID{known[0], host}})
	case len(known) == 0 && t.number > 0:
		p.ledger.count(func(t *Tally) { t.Terms++ })
	}
}

func (p *party) step() {
	p.wakeAt = p.now.Add(time.Hour)
	if !p.closing && p.due(p.closeAt) {
		p.closing = true // only after fresh exchanges, so that closing hides no loss
		p.demandProof()
	}
	if p.whole() {
		p.onWhole()
	} else if len(p.members) > 0 && !p.giveUpAt.IsZero() && p.due(p.giveUpAt) {
		p.lose(p.members[0], &signal.Error{Cause: notWhole})
	}
	if p.ended {
		return
	}
	if p.resilient && p.open && !p.closing && p.due(p.handOverAt) {
		p.handOver()
	}
	for len(p.members) == 0 || len(p.members) < roomSize && p.members[0].entered {
		p.members = append(p.members, &member{party: p, node: p.nextNode, link: link{dueAt: p.now}})
		p.nextNode++
	}
	for _, m := range p.members {
		m.step()
	}
}

// whole says that all are connected under one host of theirs, and that every guest has
// exchanged offers with it since the last demand.
func (p *party) whole() bool {
	if len(p.members) < roomSize || !slices.ContainsFunc(p.members, (*member).hosts) {
		return false
	}
	first := p.members[0].roster
	return !slices.ContainsFunc(p.members, func(m *member) bool {
		return !m.connected || m.roster.Term != first.Term || m.roster.Host != first.Host || !m.hosts() && m.proved != p.proof
	})
}

func (p *party) onWhole() {
	if p.outage != nil {
		p.outage.recovered = p.now
		p.outage.newHost = p.outage.newHost || p.members[0].roster.Term != p.outage.term
		p.endOutage()
	}
	if !p.open {
		p.open = true
		p.ledger.count(func(t *Tally) { t.Rooms++ })
		p.opened()
	}
	p.ended = p.closing
}

// handOver has the host leave, whatever state the room is in. It waits only for the
// last newcomer and successor, so that a long fault does not empty the room.
func (p *party) handOver() {
	i := slices.IndexFunc(p.members, (*member).hosts)
	if i < 0 || slices.ContainsFunc(p.members, func(m *member) bool { return !m.entered }) {
		return
	}
	p.members[i].leave()
	p.members = slices.Delete(p.members, i, i+1)
	p.handOverAt = p.now.Add(about(p.Reign))
	p.wakeBy(p.handOverAt)
}

func (p *party) demandProof() {
	p.proof++
	for _, m := range p.members {
		m.hurry()
	}
}

// seated notes that a member is in. After trouble, only exchanges from now on count.
func (p *party) seated() {
	if p.outage == nil {
		return
	}
	if p.demandProof(); p.outage.seated.IsZero() && len(p.members) == roomSize && !slices.ContainsFunc(p.members, func(m *member) bool { return !m.connected }) {
		p.outage.seated = p.now
	}
}

// forgetUnopened has the first member create a room anew, if it never got into the last.
func (p *party) forgetUnopened() {
	if len(p.members) == 1 {
		p.code = ""
	}
}

// trouble notes that something has been wrong for a member since then. The cause is
// empty for an overdue exchange, which is noted at every step.
func (p *party) trouble(m *member, since time.Time, cause signal.Cause) {
	if p.outage == nil {
		latest := slices.MaxFunc(p.members, func(a, b *member) int { return cmp.Compare(a.roster.Term, b.roster.Term) })
		p.outage = &outage{
			party: p, began: since, term: latest.roster.Term, newHost: p.open && !slices.ContainsFunc(p.members, (*member).hosts),
			members: map[*member]bool{}, causes: map[signal.Cause]int{},
		}
		p.ledger.count(func(t *Tally) { t.Troubled++ })
	}
	if since.Before(p.outage.began) {
		p.outage.began = since
	}
	p.outage.members[m] = true
	if cause != "" {
		p.outage.causes[cause]++
	}
}

func (p *party) endOutage() {
	p.ledger.file(p.outage)
	p.outage = nil
}

func (p *party) lose(m *member, err *signal.Error) {
	loss := Loss{At: p.now, Code: p.code, Resilient: p.resilient, Cause: err.Cause, Text: err.Text}
	if err.Cause == notWhole {
		loss.Text = p.describe()
	}
	p.trouble(m, p.now, err.Cause)
	p.endOutage()
	p.ledger.lose(loss)
	p.ended = true
}

// describe says how each member sees the room.
func (p *party) describe() string {
	var views []string
	for _, m := range p.members {
		state := "connected"
		switch {
		case !m.entered:
			views = append(views, "a newcomer is not in")
			continue
		case !m.connected:
			state = "not connected"
		case !m.hosts() && m.proved != p.proof:
			state = "unanswered"
		}
		views = append(views, fmt.Sprintf("%d is %s with host %d in term %d", m.self, state, m.roster.Host, m.roster.Term))
	}
	return strings.Join(views, "; ")
}
