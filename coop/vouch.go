package coop

import (
	"time"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/signal"
)

// vouchInterval is how often a guest repeats a nonce. It goes unreliably, since a
// reliable message on a bad link can wait for seconds behind a lost one.
const vouchInterval = 100 * time.Millisecond

// vouching is a guest's debt to the server: a proof that it hears the host.
type vouching struct {
	// nonce is the server's latest, or zero once a proof has gone back.
	nonce  signal.Nonce
	sentAt time.Duration
}

func (g *guestSide) askHostToVouch() {
	v := &g.vouching
	if v.nonce != (signal.Nonce{}) && g.hears() && g.now-v.sentAt >= vouchInterval {
		v.sentAt = g.now
		g.host.link.send(Unreliable, lobby.Encode(lobby.Vouch{Nonce: v.nonce}))
	}
}

func (h *hostSide) vouch(p *peer, nonce signal.Nonce) {
	if p.linked {
		p.link.send(Unreliable, lobby.Encode(lobby.Vouch{Nonce: nonce, MAC: h.token.Vouch(nonce)}))
	}
}

// passOnVouch sends the server one proof for each probe, so that a host cannot make its
// guest flood it. On a slow link the proof is of an earlier nonce, which does too.
func (g *guestSide) passOnVouch(m lobby.Vouch) {
	if g.vouching.nonce != (signal.Nonce{}) {
		g.vouching.nonce = signal.Nonce{}
		g.tellRoom(signal.Vouch(m))
	}
}
