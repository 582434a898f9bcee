package rtc

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/webrtc/v4"

	"github.com/coopkit/coopkit/coop"
)

// peer is a link's PeerConnection and its two data channels.
type peer struct {
	pc       *webrtc.PeerConnection
	channels [2]*channel   // by coop.Channel
	opened   chan struct{} // notified when either channel opens
	abandon  func()        // ends name look-ups and dials in progress
}

type channel struct {
	*webrtc.DataChannel

	isOpen atomic.Bool   // it has been open, and may have closed since
	closed chan struct{} // closed after its last message was handed over
}

func (l *link) newPeer() (*peer, error) {
	ctx, abandon := context.WithCancel(context.Background())
	pc, err := newPeerConnection(ctx, l.rooms)
	if err != nil {
		abandon()
		return nil, fmt.Errorf("starting WebRTC: %w", err)
	}
	p := &peer{pc: pc, opened: make(chan struct{}, 1), abandon: abandon}
	pc.OnConnectionStateChange(l.onState)
	pc.OnDataChannel(func(*webrtc.DataChannel) { l.end(errors.New("the other end opened a channel of its own")) })
	watchPair(pc, l.onPair)

	// Both ends make the same channels, which saves a round trip. The unreliable
	// one is retransmitted once: with none and any real delay, pion sends four
	// packets a message and Chromium stalls for seconds under loss.
	err = errors.Join(
		p.addChannel(l, coop.Reliable, webrtc.DataChannelInit{}),
		p.addChannel(l, coop.Unreliable, webrtc.DataChannelInit{Ordered: new(false), MaxRetransmits: new(uint16(1))}),
	)
	if err != nil {
		p.release()
		return nil, fmt.Errorf("making data channels: %w", err)
	}
	return p, nil
}

// addChannel sets the handlers before any negotiation, since a message that
// finds none is dropped.
func (p *peer) addChannel(l *link, ch coop.Channel, init webrtc.DataChannelInit) error {
	init.Negotiated, init.ID = new(true), new(uint16(ch))
	dc, err := p.pc.CreateDataChannel([]string{"reliable", "unreliable"}[ch], &init)
	if err != nil {
		return err
	}
	prepareChannel(dc)
	c := &channel{DataChannel: dc, closed: make(chan struct{})}
	p.channels[ch] = c
	dc.OnOpen(func() {
		c.isOpen.Store(true)
		notify(p.opened)
	})
	dc.OnMessage(func(m webrtc.DataChannelMessage) { l.onMessage(ch, m.Data) })
	dc.OnClose(sync.OnceFunc(func() {
		close(c.closed)
		l.end(errPeerClosed)
	}))
	return nil
}

// flush closes the reliable channel and waits for the other end to do the same,
// which SCTP has it do only after it has every message. Closing the
// PeerConnection alone would throw away whatever is unacknowledged.
func (p *peer) flush() {
	reliable := p.channels[coop.Reliable]
	// "Disconnected" means that not even ICE's keep-alives have come for 5 s.
	// Waiting for such a peer would only hold back the news that it is lost.
	if reliable.Close() != nil || p.pc.ConnectionState() == webrtc.PeerConnectionStateDisconnected {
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

// release returns once the peer's sockets and goroutines are gone.
func (p *peer) release() {
	p.abandon()
	closePeer(p)
}
