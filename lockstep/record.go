package lockstep

import (
	"bytes"
	"encoding/binary"

	"github.com/coopkit/coopkit/rules"
)

// A record is a confirmed step as it travels: a list of entries that say what
// changed since the step before, so a step where nothing did is empty. An
// entry starts with a byte that holds its kind above and its slot below. Replays
// store records, so an entry never changes its meaning.
type entry uint8

const (
	entryHeld entry = iota << 4
	entryAnswer
	entryPress
	entryCommand
	entryPause
	entryResume
	entryLeft
	// These follow the order of the values of presence.
	entryOnTime
	entryRepeated
	entryMissing
	entryAway
	entryReturn
	// A new player's seat is too large for a step, so parts of it come first.
	entrySeatPart
	entryJoin
	// entryRun is of no player. In place of a slot it has one of the constants below.
	entryRun
	// A reference to a payload is found only in packets.
	entryReference

	entrySlotMask = 0x0f
)

const (
	// The new host's slot follows, since it may have none.
	runHost rules.Slot = iota
	// The host's choice of pace follows.
	runPace
	// A slot follows that has left, and that its peer has no more claim to.
	runDisown
)

func appendEntry(dst []byte, e entry, slot rules.Slot) []byte { return append(dst, byte(e)|byte(slot)) }

func appendDataEntry(dst []byte, e entry, slot rules.Slot, data []byte) []byte {
	return appendBytes(appendEntry(dst, e, slot), data)
}

// appendChanges writes how a player's sample differs from the one before.
func appendChanges(dst []byte, slot rules.Slot, s, before *sample) []byte {
	if !bytes.Equal(s.held, before.held) {
		dst = appendDataEntry(dst, entryHeld, slot, s.held)
	}
	if !bytes.Equal(s.answer, before.answer) {
		dst = appendDataEntry(dst, entryAnswer, slot, s.answer)
	}
	if s.presence != before.presence {
		dst = appendEntry(dst, entryOnTime+entry(s.presence)<<4, slot)
	}
	switch {
	case s.paused == before.paused:
	case s.paused:
		dst = appendEntry(dst, entryPause, slot)
	default:
		dst = appendEntry(dst, entryResume, slot)
	}
	return dst
}

const (
	// seatPartSize is the most of a new player's seat that one step carries.
	seatPartSize = 48
	// entryRoom is the most that a step spends on a player who enters.
	entryRoom = 2 + seatPartSize + 1
	// maxSeat bounds a seat: a name, a pick and a loadout.
	maxSeat = 1024
	// maxSeats bounds those of one peer, whose further players have no loadout.
	maxSeats = maxSeat + (rules.MaxLocalPlayers-1)*192
)

// A seat's team, this flag and its local index ride above its peer, so a run spends nothing on those that it lacks.
const (
	seatHasKey   = rules.MaxSlots << 32
	seatPerIndex = 2 * seatHasKey
)

func appendSeat(dst []byte, s Seat) []byte {
	who := uint64(s.LocalIndex)*seatPerIndex | uint64(s.Team)<<32 | uint64(s.Peer)
	if s.Key == (rules.Key{}) {
		dst = binary.AppendUvarint(dst, who)
	} else {
		dst = append(binary.AppendUvarint(dst, who|seatHasKey), s.Key[:]...)
	}
	dst = appendNumber(dst, s.Claim)
	return appendBytes(appendBytes(appendBytes(dst, []byte(s.Name)), []byte(s.Pick)), s.Loadout)
}

func (r *reader) seat() Seat {
	who := r.numberUpTo(rules.MaxLocalPlayers*seatPerIndex - 1)
	var key rules.Key
	if who&seatHasKey != 0 {
		key = rules.Key(r.fixed(len(key)))
	}
	return Seat{
		Key: key, LocalIndex: rules.LocalIndex(who / seatPerIndex), Team: rules.Team(who % seatHasKey >> 32), Peer: Peer(who), Claim: Claim(r.number()),
		Name: string(r.bytes()), Pick: string(r.bytes()), Loadout: owned(r.bytes()),
	}
}

// owned copies bytes. Empty is always nil, so that it is alike on every peer.
func owned(data []byte) []byte { return append([]byte(nil), data...) }
