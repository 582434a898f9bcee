package peerlink

import "time"

const (
	// attemptLimit is how long one link has to open. Most take a second, and
	// one that takes this long is more often stuck than slow.
	attemptLimit = 12 * time.Second
	// answerLimit is how long the first offer waits for an answer. Each that gets
	// none adds as much again.
	answerLimit = 3 * time.Second
	// attemptGap is the least time between two offers.
	attemptGap = time.Second
	// attemptSpacing is the same for answers. It keeps one guest from making the host
	// set up link after link.
	attemptSpacing = attemptGap / 4

	maxWaitingSignals = 16
)

// dialing is how a guest's offers have fared.
type dialing struct {
	// unanswered counts the offers since the host last answered one.
	unanswered int
	// overtaken says that the last offer may have been dropped.
	overtaken bool
}

// offer holds the signals of a guest's attempt that the host has yet to take up.
type offer struct {
	attempt uint8
	signals [][]byte
}

func (p *Peer) begin(attempt uint8, urgent bool) {
	p.Close()
	e := p.endpoint
	p.attempt, p.attemptAt = attempt, e.clock.Now
	p.conn = e.server.Conn()
	p.link = newLink(e.clock, e.server, address{p.ID, attempt}, p.offers, e.needsRelay || urgent)
}

// Dial moves a guest's attempts on, for as long as it is not linked. It reports whether
// one has just run out of time, which a dead connection to the server would explain.
// Urgent says that a run stands still for the link, which then opens on the relay while WebRTC shakes hands.
func (p *Peer) Dial(urgent bool) (timedOut bool) {
	e, d := p.endpoint, &p.dialing
	age := e.clock.Since(p.attemptAt)
	unanswered := d.unanswered > 0
	switch {
	case p.link == nil && age >= attemptGap:
		p.begin(e.nextAttempt(p.ID), urgent)
		*d = dialing{unanswered: d.unanswered + 1}
	case p.link == nil:
	case p.conn != e.server.Conn():
		p.Close() // its signals may have gone down with the connection
	case d.overtaken && unanswered && age >= attemptGap:
		p.Close()
	case age >= attemptLimit || unanswered && age >= time.Duration(d.unanswered)*answerLimit:
		p.Close()
		return true
	}
	return false
}

// SetOvertaken says whether the server may have dropped the last offer, so that
// Dial need not wait long for its answer.
func (p *Peer) SetOvertaken(overtaken bool) { p.dialing.overtaken = overtaken }

// Signal takes what the other end has sent through the server, led by its attempt.
func (p *Peer) Signal(data []byte) {
	attempt, data := data[0], data[1:]
	next := &p.nextOffer
	switch {
	case attempt == p.attempt && p.link != nil:
		p.link.signal(data)
		p.dialing.unanswered = 0
	case attempt == p.attempt || p.offers:
	case attempt != next.attempt || next.signals == nil:
		*next = offer{attempt, [][]byte{data}}
	case len(next.signals) < maxWaitingSignals:
		next.signals = append(next.signals, data)
	}
}

// HasOffer reports whether it is time to answer a guest's new attempt. After a sleep the
// host reads many at once, and only the newest still lives.
func (p *Peer) HasOffer() bool {
	return p.nextOffer.signals != nil && p.endpoint.clock.Since(p.attemptAt) >= attemptSpacing
}

// Answer takes that attempt up, in place of any link.
func (p *Peer) Answer() {
	p.begin(p.nextOffer.attempt, false)
	for _, data := range p.nextOffer.signals {
		p.link.signal(data)
	}
	p.nextOffer.signals = nil
}
