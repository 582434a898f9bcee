package lockstep

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/coopkit/coopkit/rules"
)

// stepDecoder turns records, in order, into what the game is given. The host
// reads its own records too, so all peers take one path.
type stepDecoder struct {
	spec      rules.Spec
	occupants []occupant
	host      rules.Slot
	// pace is the host's choice.
	pace rules.Pace
	// seat holds the parts so far of a newcomer's seats. The joins of one step read them in turn, from seatAt.
	seat   []byte
	seatAt int

	// These back the step that was last returned.
	inputs   [rules.MaxSlots]rules.Input
	commands [rules.MaxSlots][][]byte
	left     []rules.Departure
	joined   []rules.Player
}

func newStepDecoder(spec rules.Spec, seats []Seat) stepDecoder {
	d := stepDecoder{spec: spec, pace: rules.NormalPace, occupants: make([]occupant, len(seats))}
	for i, seat := range seats {
		d.occupants[i].Seat = seat
	}
	return d
}

func (d *stepDecoder) roster() Roster { return Roster{d.occupants} }

func (d *stepDecoder) decode(step rules.Step, record []byte) (rules.PlayerInputs, error) {
	d.left, d.joined = d.left[:0], d.joined[:0]
	d.seatAt = 0
	for i := range d.occupants {
		d.inputs[i].Pressed, d.commands[i] = 0, d.commands[i][:0]
	}
	for r := (reader{data: record}); r.more(); {
		tag := r.byte()
		slot := rules.Slot(tag & entrySlotMask)
		err := d.apply(step, entry(tag&^entrySlotMask), slot, &r)
		if r.bad {
			err = errMalformed
		}
		if err != nil {
			return rules.PlayerInputs{}, &BadInputError{step, fmt.Errorf("slot %d: %w", slot, err)}
		}
	}
	for i := range d.occupants {
		o, in := &d.occupants[i], d.steady(rules.Slot(i))
		in.Pressed, in.Commands = d.inputs[i].Pressed, orNil(d.commands[i])
		d.inputs[i] = in
		if o.hasInput() && o.sample.presence != onTime {
			o.Replaced++
		}
	}
	return rules.PlayerInputs{
		Step: step, Host: d.host, Left: orNil(d.left), Joined: orNil(d.joined), Inputs: orNil(d.inputs[:len(d.occupants)]),
	}, nil
}

// steady returns the part of a player's last input that lasts until it changes.
func (d *stepDecoder) steady(slot rules.Slot) rules.Input {
	if !d.occupants[slot].hasInput() {
		return rules.Input{Missing: true}
	}
	s := &d.occupants[slot].sample
	return rules.Input{Missing: s.presence == missing, Held: orNil(s.held), Answer: orNil(s.answer), Paused: s.paused}
}

// orNil hides whether a buffer was ever used, and its spare room, from a game.
func orNil[T any](s []T) []T {
	if len(s) == 0 {
		return nil
	}
	return s[:len(s):len(s)]
}

var (
	errNoPlayer = errors.New("no player has it")
	errTaken    = errors.New("a player cannot enter there")
	errEntry    = errors.New("an entry of unknown kind")
)

func (d *stepDecoder) apply(step rules.Step, e entry, slot rules.Slot, r *reader) error {
	switch e {
	case entrySeatPart:
		if slot == 0 {
			d.seat, d.seatAt = d.seat[:0], 0
		}
		d.seat = append(d.seat, r.bytes()...)
		if len(d.seat) > maxSeats {
			return errMalformed
		}
		return nil
	case entryJoin:
		return d.join(slot)
	case entryRun:
		return d.applyToRun(slot, r)
	}
	if int(slot) >= len(d.occupants) || d.occupants[slot].Bot {
		return errNoPlayer
	}
	o := &d.occupants[slot]
	switch {
	case e == entryReturn && o.Standing == Away:
		if claim := Claim(r.number()); claim != o.Claim {
			o.Claim = claim
			o.Presses, o.Commands = 0, 0
		}
		d.enter(slot, true)
	case e == entryLeft && o.Standing != Gone, e == entryAway && o.Standing == Playing:
		o.Standing, o.LeftAt = Gone, step
		if e == entryAway {
			o.Standing = Away
		}
		d.left = append(d.left, rules.Departure{Slot: slot, Final: e == entryLeft, Cause: rules.Cause(r.byte())})
	case o.Standing == Playing:
		return d.applyInput(e, slot, r)
	default:
		return errNoPlayer
	}
	return nil
}

func (d *stepDecoder) applyToRun(what rules.Slot, r *reader) error {
	switch what {
	case runHost:
		d.host = r.slot()
		if d.host != rules.NoSlot && int(d.host) >= len(d.occupants) {
			return errNoPlayer
		}
	case runPace:
		d.pace = r.pace()
	case runDisown:
		slot := r.slot()
		if int(slot) >= len(d.occupants) || d.occupants[slot].Standing == Playing {
			return errNoPlayer
		}
		d.occupants[slot].Peer = NoPeer
	default:
		return errEntry
	}
	return nil
}

func (d *stepDecoder) join(slot rules.Slot) error {
	r := reader{data: d.seat[d.seatAt:]}
	seat := r.seat()
	d.seatAt = len(d.seat) - len(r.data)
	switch {
	case r.bad || len(seat.Name)+len(seat.Pick)+len(seat.Loadout) > maxSeat:
		return errMalformed
	case int(slot) == len(d.occupants) && int(slot) < d.spec.MaxPlayers:
		d.occupants = append(d.occupants, occupant{})
	case int(slot) >= len(d.occupants) || d.occupants[slot].Standing == Playing:
		return errTaken
	case d.occupants[slot].Standing == Away:
		d.occupants[slot].handTo(seat)
		d.enter(slot, true)
		return nil
	}
	d.occupants[slot] = occupant{Occupant: Occupant{Seat: seat}}
	d.enter(slot, false)
	return nil
}

func (d *stepDecoder) enter(slot rules.Slot, returning bool) {
	o := &d.occupants[slot]
	o.Standing, o.sample = Playing, sample{}
	d.inputs[slot].Pressed, d.commands[slot] = 0, nil
	player := o.Player(slot)
	player.Returning = returning
	d.joined = append(d.joined, player)
}

func (d *stepDecoder) applyInput(e entry, slot rules.Slot, r *reader) error {
	o := &d.occupants[slot]
	switch e {
	case entryHeld:
		return replace(&o.sample.held, r.bytes(), d.spec.Held)
	case entryAnswer:
		return replace(&o.sample.answer, r.bytes(), d.spec.Answer)
	case entryPause, entryResume:
		o.sample.paused = e == entryPause
	case entryOnTime, entryRepeated, entryMissing:
		o.sample.presence = presence((e - entryOnTime) >> 4)
	case entryPress:
		data := r.bytes()
		if err := validatePress(data); err != nil {
			return err
		}
		d.roster().first(o).Presses++
		d.inputs[slot].Pressed = binary.LittleEndian.Uint32(data)
	case entryCommand:
		data := r.bytes()
		d.roster().first(o).Commands++
		d.commands[slot] = append(d.commands[slot], data)
		return d.spec.Command.Validate(data)
	default:
		return errEntry
	}
	return nil
}
