package lobby

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"
	"sort"

	"github.com/coopkit/coopkit/internal/servername"
	"github.com/coopkit/coopkit/signal"
)

const (
	badProof    = "this player could not prove its key"
	otherKey    = "this seat belongs to a player with another key"
	otherServer = "this player proved its key for another server than the host's; if it is the same, dial it as the host does, or give signald --name "
)

// Applicant is a guest that asks to play. Its name, loadout and Compatible are its own claims.
type Applicant struct {
	ID MemberID
	// Key is proven. It is zero for a guest without an identity.
	Key Key
	// Subject is its account, on the signalling server's word. It is empty unless that asks for sign-in.
	Subject signal.Subject
	Name    string
	Loadout []byte
	// Compatible says that it has the host's game, version and content.
	Compatible bool
	// Matched says that a search has brought it, to a match that this player hosts.
	Matched bool
	// Players counts those at its machine, as it links.
	Players int
}

func (h *Host) hearHello(from MemberID, hello Hello) {
	if h.guest(from) != nil {
		return
	}
	g := &guest{id: from, hello: hello}
	h.guests = append(h.guests, g)
	sort.SliceStable(h.guests, func(i, j int) bool { return h.guests[i].id < h.guests[j].id })
	if hello.Key == (Key{}) {
		h.admit(g)
		return
	}
	for nonce := g.challenge.Nonce[:]; len(nonce) > 0; nonce = nonce[8:] {
		binary.LittleEndian.PutUint64(nonce, h.player.Random.Uint64())
	}
	h.emit(Send{from, g.challenge})
}

func (h *Host) hearProof(from MemberID, proof Proof) {
	g := h.guest(from)
	if g == nil || g.state != proving {
		return
	}
	own := &h.player.Identity
	text := g.challenge.Text(proof.Server, h.player.Game.Fingerprint.Game, string(own.Code), from)
	switch {
	case !proof.proves(g.hello.Key, text):
		h.turnAway(from, badProof)
	case !servername.Same(servername.Name(own.Server), servername.Name(proof.Server), own.ServerNames.Names, own.ServerNames.Public):
		h.turnAway(from, otherServer+proof.Server)
	default:
		h.admit(g)
	}
}

// admit seats a guest whose key, if it has one, is proven. The app is not asked about
// one that only comes back to its own slot, so that no run loses a player to a new link.
func (h *Host) admit(g *guest) {
	known, pinned := h.player.keys[g.id]
	sameKey := known == g.hello.Key
	if pinned && !sameKey {
		h.turnAway(g.id, otherKey)
		return
	}
	returning := sameKey && h.player.hasSlot(g.id)
	if !returning && !h.approves(g) {
		return
	}
	g.state = admitted
	if sameKey {
		h.tellKeys(g)
	} else {
		h.shareKeys(map[MemberID]Key{g.id: g.hello.Key})
	}
	h.recallIfIdle()
	h.emit(Admitted{g.id, g.hello})
}

// approves turns a guest away unless the app admits it.
func (h *Host) approves(g *guest) bool {
	p := h.player
	m := p.member(g.id)
	if m == nil {
		// One that has only lost the server may play on. A stranger's link is of no use.
		if g.state == proving {
			h.Remove(g.id, signal.Error{})
		}
		return false
	}
	if p.Admit == nil {
		return true
	}
	err := p.Admit(Applicant{
		ID: m.ID, Key: g.hello.Key, Subject: m.Subject, Name: m.Name, Loadout: bytes.Clone(g.hello.Loadout),
		Compatible: h.compatible(g), Matched: p.Roster.Match != nil, Players: 1 + len(h.couchOf(*m)),
	})
	if err != nil {
		h.turnAway(g.id, err.Error())
	}
	return err == nil
}

// review asks the app again about the guests that a reopened lobby has kept.
func (h *Host) review() {
	underReview := func(g *guest) bool { return g.underReview }
	for i := slices.IndexFunc(h.guests, underReview); i >= 0; i = slices.IndexFunc(h.guests, underReview) {
		h.guests[i].underReview = false
		h.approves(h.guests[i])
	}
}

// changeLoadout takes a guest's new loadout, if the app admits that. One who has a slot in a
// run is not put out of it: the next lobby's review asks about its loadout.
func (h *Host) changeLoadout(from MemberID, loadout []byte) {
	g := h.guest(from)
	if g == nil {
		return
	}
	g.hello.Loadout = loadout
	playing := !h.state.BeforeRun() && h.player.hasSlot(from)
	if g.state != proving && !playing {
		h.approves(g)
	}
}

func (h *Host) turnAway(id MemberID, why string) {
	h.emit(Refused{id})
	h.Remove(id, signal.Error{Cause: signal.Removed, Detail: signal.NotAdmitted, Text: why})
}

func (h *Host) shareKeys(news map[MemberID]Key) {
	h.player.LearnKeys(news)
	for _, g := range h.guests {
		if g.state != proving {
			h.tellKeys(g)
		}
	}
}

func (h *Host) tellKeys(g *guest) {
	p := h.player
	keys := p.Keys()
	if p.Identity.Key != (Key{}) {
		keys[p.Self] = p.Identity.Key
	}
	if len(keys) > 0 {
		h.emit(Send{g.id, Keys{Members: maps.Clone(keys)}})
	}
}

// Inherit takes the settings and the keys of a run from the survivor that has handed it over
// to this new host, and holds those who have linked meanwhile to the keys.
func (h *Host) Inherit(survivor Hello) {
	p := h.player
	p.Setup.Settings = survivor.Settings
	keys := maps.Clone(survivor.Keys)
	maps.DeleteFunc(keys, func(id MemberID, key Key) bool { return !p.hasSlot(id) || id == p.Self || key == Key{} })
	for _, g := range slices.Clone(h.guests) {
		if key, pinned := keys[g.id]; pinned && g.state != proving && key != g.hello.Key {
			h.turnAway(g.id, otherKey)
		}
	}
	h.shareKeys(keys)
}
