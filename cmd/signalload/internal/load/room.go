//go:build !js

package load

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coopkit/coopkit/signal"
)

const (
	game = "signalload"
	// roomSize is a host and three guests.
	roomSize   = 4
	offerBytes = 1 << 10
	// offersPerExchange is an offer from each guest, and the host's answer to each.
	offersPerExchange = 2 * (roomSize - 1)
)

// filler has SDP's line ends, which JSON must escape, about as often as SDP does.
var filler = strings.Repeat("a=candidate:1 1 udp 2130706431 192.0.2.1 9 typ host\r\n", offerBytes)[:offerBytes]

// peer is a seat in a room that is measured. It never reconnects, so that every loss shows.
type peer struct {
	*conn

	id signal.MemberID
	// admission is the time from its open WebSocket to the Welcome.
	admission time.Duration
}

func (p *peer) hear(m signal.Message) {
	switch m.(type) {
	case signal.Welcome, signal.Relay:
		p.put(p.inbox, m)
	case signal.Probe:
		p.Send(signal.Alive{})
	}
}

// await returns a peer's next message, which must be an M.
func await[M signal.Message](ctx context.Context, p *peer) (want M, err error) {
	select {
	case m, ok := <-p.inbox:
		if !ok {
			return want, fmt.Errorf("a connection was lost: %w", context.Cause(p.life))
		}
		if want, ok = m.(M); !ok {
			return want, fmt.Errorf("the server sent a %T in place of a %T", m, want)
		}
		return want, nil
	case <-ctx.Done():
		return want, fmt.Errorf("a %T did not arrive: %w", want, ctx.Err())
	}
}

// room is a host, the first of its peers, and its guests.
type room struct {
	busy  sync.Mutex
	peers []*peer
	sent  int
	// timed, unless nil, takes the time of each offer.
	timed *samples
}

// openRoom opens one with the resilient preset's options.
func (t *Target) openRoom(ctx context.Context) (*room, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	r, way, name := new(room), t.route(t.firstNode()), rand.Text()
	var hello signal.Message = signal.Create{Version: signal.Version, Game: game, GraceSeconds: 140, Migrate: true, LateJoin: true}
	for i := range signal.MemberID(roomSize) {
		p := &peer{conn: newConn()}
		if t.PeerJS {
			go p.run(way, peerJS{name, i + 1}, p.hear)
			go p.sendHeartbeats()
		} else {
			go p.run(way, signald{}, p.hear)
		}
		p.Send(hello)
		welcome, err := await[signal.Welcome](ctx, p)
		if err != nil {
			p.Close()
			r.close()
			return nil, fmt.Errorf("opening a room: %w", err)
		}
		p.id, p.admission = welcome.Self, time.Since(p.openedAt)
		p.Send(signal.Report{Hears: true, Able: true})
		r.peers = append(r.peers, p)
		hello = signal.Join{Version: signal.Version, Game: game, Code: welcome.Code}
	}
	return r, nil
}

// sendHeartbeats is for the PeerJS server, which never pings and is rightly silent.
func (p *peer) sendHeartbeats() {
	for sleep(p.life, heartbeatEvery) == nil {
		p.Send(signal.Pong{})
		p.silence.Reset(silenceLimit)
	}
}

// close has the guests leave before their host. It takes a nil room.
func (r *room) close() {
	if r == nil {
		return
	}
	for _, p := range slices.Backward(r.peers) {
		p.Send(signal.Leave{})
		_ = sleep(p.life, patience) // until the server hangs up
		p.hangUp()
	}
	r.peers = nil
}

// exchange has each guest in turn send the host an offer and get one back, so
// that no server can gain by reading or writing several at once.
func (r *room) exchange(ctx context.Context) error {
	r.busy.Lock()
	defer r.busy.Unlock()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	host := r.peers[0]
	for _, guest := range r.peers[1:] {
		if err := r.pass(ctx, guest, host); err != nil {
			return err
		}
		if err := r.pass(ctx, host, guest); err != nil {
			return err
		}
	}
	return nil
}

// pass checks that an offer arrives whole, in its turn and from its sender.
func (r *room) pass(ctx context.Context, from, to *peer) error {
	r.sent++
	offer := fmt.Appendf(nil, "%08d%s", r.sent, filler[8:])
	began := time.Now()
	from.Send(signal.Relay{Peer: to.id, Data: offer})
	got, err := await[signal.Relay](ctx, to)
	switch {
	case err != nil:
		return errors.Join(err, context.Cause(from.life))
	case got.Peer != from.id || !bytes.Equal(got.Data, offer):
		return errors.New("an offer arrived changed, twice or from another sender")
	case r.timed != nil:
		r.timed.add(time.Since(began))
	}
	return nil
}
