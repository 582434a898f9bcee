package rtc

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coopkit/coopkit/coop"
)

// peer is a link's connection and its two data channels.
type peer struct {
	connection

	channels [2]*channel   // by coop.Channel
	opened   chan struct{} // notified when either channel opens
}

type channel struct {
	dataChannel

	isOpen atomic.Bool   // it has been open, and may have closed since
	closed chan struct{} // closed after its last message was handed over
}

func (l *link) newPeer() (*peer, error) {
	connect := newConnection
	if l.rooms.RelayedOnly {
		connect = newHiddenConnection
	}
	c, err := connect(l.rooms, connectionHandlers{
		candidate: sendCandidates(l.events.signal), path: l.turn.Store, ended: l.end,
	})
	if err != nil {
		return nil, fmt.Errorf("starting WebRTC: %w", err)
	}
	p := &peer{connection: c, opened: make(chan struct{}, 1)}
	if err := errors.Join(p.makeChannel(l, coop.Reliable), p.makeChannel(l, coop.Unreliable)); err != nil {
		p.close()
		return nil, fmt.Errorf("making data channels: %w", err)
	}
	return p, nil
}

// makeChannel sets the handlers before any negotiation, since a message that
// finds none is dropped.
func (p *peer) makeChannel(l *link, ch coop.Channel) (err error) {
	c := &channel{closed: make(chan struct{})}
	p.channels[ch] = c
	c.dataChannel, err = p.addChannel(ch, channelHandlers{
		opened: func() {
			c.isOpen.Store(true)
			notify(p.opened)
		},
		message: func(data []byte) { l.onMessage(ch, data) },
		closed: sync.OnceFunc(func() {
			close(c.closed)
			l.end(errPeerClosed)
		}),
	})
	return err
}

// flush closes the reliable channel and waits for the other end to do the same.
// That is SCTP's own stream reset (RFC 8831, section 6.7), which the other end
// performs only once it has every message, so the link needs no acks of its own.
// Closing the PeerConnection alone would throw away whatever is unacknowledged.
func (p *peer) flush() {
	reliable := p.channels[coop.Reliable]
	// Waiting for a silent peer would only hold back the news that it is lost.
	if reliable.Close() != nil || p.disconnected() {
		return
	}
	select {
	case <-reliable.closed:
	case <-time.After(flushTimeout):
	}
}

// drain waits until every reliable message that arrived has been handed over,
// since news of the other end's leaving can overtake them. It reports whether
// the channel had opened.
func (p *peer) drain() bool {
	reliable := p.channels[coop.Reliable]
	select {
	case <-reliable.closed:
	case <-time.After(drainTimeout):
	}
	return reliable.isOpen.Load()
}
