package coop

import (
	"bytes"
	"encoding/binary"
	"maps"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/servername"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

const (
	badProof    = "this player could not prove its key"
	otherKey    = "this seat belongs to a player with another key"
	otherServer = "this player proved its key for another server than the host's; if it is the same, dial it as the host does, or give signald --name "
)

// application is a hello that waits for the proof of its key.
type application struct {
	hello     lobby.Hello
	challenge lobby.Challenge
}

func (h *hostSide) hearHello(p *peer, hello lobby.Hello) {
	switch {
	case p.linked || p.applying != nil:
	case hello.Key == PlayerKey{}:
		h.admit(p, hello)
	default:
		p.applying = &application{hello: hello}
		for nonce := p.applying.challenge.Nonce[:]; len(nonce) > 0; nonce = nonce[8:] {
			binary.LittleEndian.PutUint64(nonce, h.client.options.Random.Uint64())
		}
		p.send(p.applying.challenge)
	}
}

func (h *hostSide) hearProof(p *peer, proof lobby.Proof) {
	a := p.applying
	if p.applying = nil; a == nil {
		return
	}
	switch {
	case !proof.Proves(a.hello.Key, a.challenge.Text(proof.Server, h.client.spec.Name, string(h.code), p.id)):
		h.turnAway(p, badProof)
	case !servername.Same(servername.Name(h.client.serverName()), servername.Name(proof.Server), h.serverNames.Names, h.serverNames.Public):
		h.turnAway(p, otherServer+proof.Server)
	default:
		h.admit(p, a.hello)
	}
}

// admit seats a guest whose key, if it has one, is proven. The app is not asked about
// one that only comes back to its own slot, so that no run loses a player to a new link.
func (h *hostSide) admit(p *peer, hello lobby.Hello) {
	known, pinned := h.keys[p.id]
	if pinned && known != hello.Key {
		h.turnAway(p, otherKey)
		return
	}
	if returning := h.hasSlot(p.id) && known == hello.Key; !returning && !h.approves(p, hello) {
		return
	}
	p.markLinked()
	if p.hello = hello; known == hello.Key {
		h.tellKeys(p)
	} else {
		h.shareKeys(keyTable{p.id: hello.Key})
	}
	h.welcome(p)
	h.repeatNote(p) // after any plan, or the guest would take the host's run for one that it has no part in
}

func (h *hostSide) approves(p *peer, hello lobby.Hello) bool {
	m := h.member(p.id)
	if h.player.Admit == nil || m == nil {
		return m != nil
	}
	err := h.player.Admit(Applicant{
		ID: m.ID, Key: hello.Key, Name: m.Name, Loadout: bytes.Clone(hello.Loadout),
		Compatible: hello.Fingerprint == h.game.Fingerprint, Matched: h.matchmade != nil,
	})
	if err != nil {
		h.turnAway(p, err.Error())
	}
	return err == nil
}

// review asks the app again about the guests that a reopened lobby has kept. It may have
// changed its mind, or have taken them over from another host unasked.
func (h *hostSide) review() {
	for _, p := range h.peers {
		if p.underReview {
			p.underReview = false
			h.approves(p, p.hello)
		}
	}
}

func (h *hostSide) turnAway(p *peer, why string) {
	if told := removed(signal.NotAdmitted, why); h.run != nil && h.recovery == nil {
		h.expel(p.id, rules.Kicked, told)
	} else {
		h.dismiss(p.id, told)
	}
}

func (h *hostSide) shareKeys(news keyTable) {
	h.learnKeys(news)
	for _, p := range h.peers {
		if p.linked {
			h.tellKeys(p)
		}
	}
}

func (h *hostSide) tellKeys(p *peer) {
	if h.forgetKeys(); h.key != (PlayerKey{}) {
		h.keys[h.self] = h.key
	}
	if len(h.keys) > 0 {
		p.send(lobby.Keys{Members: h.keys})
	}
}

// inheritKeys takes the keys of a run's players from the survivor that has handed it over,
// and holds those who have linked meanwhile to them.
func (h *hostSide) inheritKeys(survivor *peer) {
	keys := maps.Clone(survivor.hello.Keys)
	maps.DeleteFunc(keys, func(id MemberID, key lobby.Key) bool {
		return !h.hasSlot(id) || id == h.self || key == PlayerKey{}
	})
	for _, p := range h.peers {
		if key, pinned := keys[p.id]; pinned && p.linked && key != p.hello.Key {
			h.turnAway(p, otherKey)
		}
	}
	h.shareKeys(keys)
}
