package rtc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/coopkit/coopkit/coop"
)

const (
	// openTimeout is a backstop: a client gives up on a link sooner.
	openTimeout = 45 * time.Second
	// flushTimeout bounds Close's wait for the other end.
	flushTimeout = 3 * time.Second
	// drainTimeout bounds the wait for pion to hand over what it has received.
	drainTimeout = 250 * time.Millisecond

	// These bound what a channel has yet to deliver.
	maxReliableBuffered   = 2 << 20
	maxUnreliableBuffered = 64 << 10
)

var (
	errClosed      = errors.New("this end closed the link")
	errPeerClosed  = errors.New("the other end closed the link")
	errOwnChannel  = errors.New("the other end opened a channel of its own")
	errNoRoute     = errors.New("no packets get through")
	errOpenTimeout = errors.New("the link did not open in time")
	errBacklog     = errors.New("too many reliable messages are waiting")
	errTooLarge    = fmt.Errorf("a message is larger than %d bytes", coop.MaxMessage)
)

// link implements [coop.Link]. Its goroutine, run, makes every call to WebRTC
// that can block, and WebRTC's callbacks only queue.
//
// A peer that is killed closes no channel, and sending to it goes on working
// until ICE gives up after 30 s. Noticing sooner is the client's heartbeat's job.
type link struct {
	rooms *rooms
	offer bool
	// life ends when the link should. Its cause says why.
	life context.Context
	end  context.CancelCauseFunc

	signals chan []byte
	events  events
	turn    atomic.Bool
	// open holds the channels, by coop.Channel, once both can send.
	open atomic.Pointer[[2]*channel]
}

func newLink(r *rooms, offer bool) *link {
	l := &link{rooms: r, offer: offer, signals: make(chan []byte, 2*maxCandidates)}
	l.life, l.end = context.WithCancelCause(context.Background())
	return l
}

func (l *link) Signal(data []byte) {
	select {
	case l.signals <- bytes.Clone(data[:min(len(data), maxSignal+1)]):
	default:
		l.end(errors.New("too many signals are waiting"))
	}
}

func (l *link) Send(ch coop.Channel, data []byte) {
	channels := l.open.Load()
	if channels == nil || l.life.Err() != nil {
		return
	}
	c := channels[ch]
	switch {
	case len(data) > coop.MaxMessage:
		l.end(errTooLarge)
	case ch == coop.Unreliable:
		if c.BufferedAmount() < maxUnreliableBuffered {
			_ = c.Send(data) // as good as lost
		}
	case c.BufferedAmount() >= maxReliableBuffered:
		l.end(errBacklog)
	default:
		if err := c.Send(data); err != nil {
			l.end(fmt.Errorf("%w: %w", errPeerClosed, err))
		}
	}
}

func (l *link) Poll() (coop.LinkEvent, bool) { return l.events.pop() }

func (l *link) Path() coop.Path {
	if l.turn.Load() {
		return coop.PathTURN
	}
	return coop.PathDirect
}

func (l *link) Close() { l.end(errClosed) }

// run is the life of a link. It closes the link when seatClosing is closed.
func (l *link) run(seatClosing <-chan struct{}) {
	p, err := l.newPeer()
	if err != nil {
		l.end(err)
		l.events.close(err)
		return
	}
	defer p.close()
	l.end(l.serve(p, seatClosing))

	cause := context.Cause(l.life)
	l.rooms.Logger.Debug("link ended", "cause", cause)
	switch {
	case errors.Is(cause, errClosed):
		l.events.close(nil)
		if l.open.Load() != nil {
			p.flush()
		}
	case errors.Is(cause, errPeerClosed):
		// It may have spoken and left before this end saw both channels open.
		if p.drain() {
			l.events.open()
		}
		fallthrough
	default:
		l.events.close(cause)
	}
}

// serve negotiates until the link should end, and returns why.
func (l *link) serve(p *peer, seatClosing <-chan struct{}) error {
	talk := handshake{connection: p.connection, offers: l.offer, send: l.events.signal, log: l.rooms.Logger}
	if err := talk.begin(); err != nil {
		return err
	}
	deadline := time.After(openTimeout)
	for {
		select {
		case data := <-l.signals:
			if err := talk.receive(data); err != nil {
				return err
			}
		case <-p.opened:
			if p.channels[coop.Reliable].isOpen.Load() && p.channels[coop.Unreliable].isOpen.Load() {
				deadline = nil
				l.open.Store(&p.channels)
				l.events.open()
			}
		case <-deadline:
			return errOpenTimeout
		case <-seatClosing:
			return errClosed
		case <-l.life.Done():
			return context.Cause(l.life)
		}
	}
}

func (l *link) onMessage(ch coop.Channel, data []byte) {
	if err := l.events.message(ch, data); err != nil {
		l.end(err)
	}
}
