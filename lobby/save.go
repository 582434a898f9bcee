package lobby

import (
	"cmp"
	"slices"

	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Save is an old run that a host's next one goes on from.
type Save struct {
	// Snapshot has the state as this build saves it.
	Snapshot *lockstep.Snapshot
	Resumed  Resumed
	// Slot is that of the player who saved.
	Slot rules.Slot
}

// Resumed names the save that a run was opened on. It is zero for a run that began afresh.
type Resumed struct {
	// Run is the run that was saved, on Step.
	Run  RunID      `cbor:"1,keyasint"`
	Step rules.Step `cbor:"2,keyasint"`
	// First is the run that began afresh, however many saves lie between.
	First RunID `cbor:"3,keyasint"`
}

// ID is the same for every run that is opened on this save, or zero for none. A reward that is
// keyed by it pays once however often the save is resumed.
func (r Resumed) ID() RunID {
	if r.Run == 0 {
		return 0
	}
	return RunID(lockstep.Checkpoint{}.Fold(r.Step, rules.Hash(r.Run), false).Hash)
}

// Then names a save of a run that was opened on this one, or that began afresh.
func (r Resumed) Then(run RunID, step rules.Step) Resumed {
	return Resumed{Run: run, Step: step, First: cmp.Or(r.First, run)}
}

// SavedSlot is a slot of a save, as a lobby shows it.
type SavedSlot struct {
	Slot rules.Slot `cbor:"1,keyasint"`
	// Name, Pick and Key are those of the player who had it. Show them as plain text.
	Name string `cbor:"2,keyasint,omitempty"`
	Pick string `cbor:"3,keyasint,omitempty"`
	Key  Key    `cbor:"4,keyasint,omitzero"`
	Bot  bool   `cbor:"5,keyasint,omitempty"`
	// Taker is the member who will have it, or zero if it will be away.
	Taker MemberID `cbor:"6,keyasint,omitempty"`
}

// SlotChoice asks for a slot of the host's save, or with [rules.NoSlot] for a new one.
type SlotChoice struct {
	Slot rules.Slot `cbor:"1,keyasint"`
}

// ChooseSlot is the host's own [SlotChoice].
func (h *Host) ChooseSlot(slot rules.Slot) { h.player.choice, h.changed = &SlotChoice{slot}, true }

// ChooseSlot asks the host for one, now and on each later link.
func (g *Guest) ChooseSlot(slot rules.Slot) {
	g.player.choice = &SlotChoice{slot}
	if g.Connected() {
		g.emit(Send{g.host, *g.player.choice})
	}
}

// savedSlots lists those that have a player or a bot.
func (h *Host) savedSlots() (slots []SavedSlot) {
	roster, seats := h.player.Save.Snapshot.Roster(), h.savedSeats()
	for slot := range roster.Len() {
		o, seat := roster.At(slot), seats[slot]
		if seat.Peer == lockstep.NoPeer {
			seat.Peer = 0
		}
		if o.Standing != lockstep.Gone {
			slots = append(slots, SavedSlot{slot, signal.CleanName(o.Name), seat.Pick, o.Key, o.Bot, seat.Peer})
		}
	}
	return slots
}

// offer is a slot as one player might take it.
type offer struct {
	// saved says that it has a player in the save. Own says that this player has that one's key.
	saved, own bool
	// open says that this player may take it without the key, and unmarked that keys do not tell whose it is.
	open, unmarked bool
	// The rest are hints of whose it is.
	chosen, savers, sameName bool
}

// preferences seat the players in rounds, so that a better claim comes before an earlier member's.
var preferences = []func(offer) bool{
	func(o offer) bool { return o.own },
	func(o offer) bool { return o.open && o.chosen },
	func(o offer) bool { return o.open && o.unmarked && o.savers },
	func(o offer) bool { return o.open && o.unmarked && o.sameName },
	func(o offer) bool { return o.open && o.unmarked },
	func(o offer) bool { return o.open && !o.saved },
	func(o offer) bool { return o.open },
}

// savedSeats returns a seat for each slot of a run that would start now.
func (h *Host) savedSeats() []lockstep.Seat {
	game, roster := h.player.Game, h.player.Save.Snapshot.Roster()
	seats, used := make([]lockstep.Seat, game.MaxPlayers), roster.Len()
	waiting := slices.DeleteFunc(h.presentSeats(), func(s lockstep.Seat) bool {
		g := h.guest(s.Peer)
		return h.stillLoads(s.Peer) || g != nil && !h.compatible(g)
	})
	for _, suits := range preferences {
		waiting = slices.DeleteFunc(waiting, func(player lockstep.Seat) bool {
			for slot := range rules.Slot(len(seats)) {
				if seats[slot].Peer == 0 && suits(h.offer(slot, player)) {
					seats[slot], used = player, max(used, slot+1)
					return true
				}
			}
			return false
		})
	}
	withoutStrays(seats)
	for used > roster.Len() && seats[used-1].Peer == 0 {
		used--
	}
	for slot := range roster.Len() {
		seat, o := &seats[slot], roster.At(slot)
		if seat.Peer == 0 || o.Standing != lockstep.Gone {
			seat.Peer, seat.Pick = cmp.Or(seat.Peer, lockstep.NoPeer), game.settle(o.Pick)
		}
	}
	return seats[:used]
}

func (h *Host) offer(slot rules.Slot, player lockstep.Seat) offer {
	p := h.player
	choice := p.choice
	if g := h.guest(player.Peer); g != nil {
		choice = g.hello.Choice
	}
	if player.LocalIndex > 0 {
		choice = nil
	}
	roster := p.Save.Snapshot.Roster()
	if slot >= roster.Len() || roster.At(slot).Standing == lockstep.Gone {
		return offer{open: true, chosen: choice != nil && choice.Slot == rules.NoSlot}
	}
	o := roster.At(slot)
	keyless := o.Key == Key{}
	nobodyHasKeys := player.Key == Key{} && p.Identity.Key == Key{}
	return offer{
		saved: true, own: !keyless && o.Key == player.Key && o.LocalIndex == player.LocalIndex, unmarked: keyless || nobodyHasKeys,
		// No person is there to see that a stranger takes a player's slot from a dedicated host.
		open:   !o.Bot && (keyless || !p.dedicated()),
		chosen: choice != nil && choice.Slot == slot, savers: player.Peer == p.Self && slot == p.Save.Slot, sameName: o.Name == player.Name,
	}
}
