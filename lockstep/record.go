package lockstep

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/coopkit/coopkit/rules"
)

// A record is a confirmed step as it travels: a list of entries that say what
// changed since the step before, so a step where nothing did is empty. An
// entry starts with a byte that holds its kind above and its slot below.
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

	entrySlotMask = 0x0f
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

// stepDecoder turns records, in order, into what the game is given. The host
// reads its own records too, so all peers take one path.
type stepDecoder struct {
	spec    rules.Spec
	playing Slots
	bots    Slots
	samples []sample
	// replaced counts the steps on which the host filled in for each player.
	replaced [rules.MaxSlots]int

	// These back the step that was last returned.
	inputs   []rules.Input
	pressed  Slots
	commands [][][]byte
	left     []rules.Departure
}

func newStepDecoder(c Config) stepDecoder {
	n := len(c.Players)
	d := stepDecoder{
		spec: c.Spec, samples: make([]sample, n), inputs: make([]rules.Input, n), commands: make([][][]byte, n),
	}
	for i, p := range c.Players {
		d.playing = d.playing.with(rules.Slot(i))
		if p.Bot {
			d.bots = d.bots.with(rules.Slot(i))
		}
	}
	return d
}

func (d *stepDecoder) decode(step rules.Step, record []byte) (rules.PlayerInputs, error) {
	d.left, d.pressed = d.left[:0], 0
	for i := range d.inputs {
		d.inputs[i].Pressed, d.commands[i] = 0, d.commands[i][:0]
	}
	for r := (reader{data: record}); r.more(); {
		tag := r.byte()
		slot := rules.Slot(tag & entrySlotMask)
		err := d.apply(entry(tag&^entrySlotMask), slot, &r)
		if r.bad {
			err = errMalformed
		}
		if err != nil {
			return rules.PlayerInputs{}, &BadInputError{step, fmt.Errorf("slot %d: %w", slot, err)}
		}
	}
	for i := range d.inputs {
		in := d.steady(rules.Slot(i))
		in.Pressed, in.Commands = d.inputs[i].Pressed, orNil(d.commands[i])
		if d.inputs[i] = in; d.playing.Has(rules.Slot(i)) && d.samples[i].presence != onTime {
			d.replaced[i]++
		}
	}
	return rules.PlayerInputs{Step: step, Left: orNil(d.left), Inputs: d.inputs}, nil
}

// steady returns the part of a player's last input that lasts until it changes.
func (d *stepDecoder) steady(slot rules.Slot) rules.Input {
	if !(d.playing &^ d.bots).Has(slot) {
		return rules.Input{Missing: true}
	}
	s := &d.samples[slot]
	return rules.Input{Missing: s.presence == missing, Held: orNil(s.held), Answer: orNil(s.answer), Paused: s.paused}
}

// landed counts a player's presses and commands in the last step. It does not
// look at what the game was given, which the game may have changed.
func (d *stepDecoder) landed(slot rules.Slot) (presses, commands actionID) {
	if d.pressed.Has(slot) {
		presses = 1
	}
	return presses, actionID(len(d.commands[slot]))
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
	errEntry    = errors.New("an entry of unknown kind")
)

func (d *stepDecoder) apply(e entry, slot rules.Slot, r *reader) error {
	if !(d.playing &^ d.bots).Has(slot) {
		return errNoPlayer
	}
	switch e {
	case entryHeld:
		return replace(&d.samples[slot].held, r.bytes(), d.spec.Held)
	case entryAnswer:
		return replace(&d.samples[slot].answer, r.bytes(), d.spec.Answer)
	case entryPause, entryResume:
		d.samples[slot].paused = e == entryPause
	case entryOnTime, entryRepeated, entryMissing:
		d.samples[slot].presence = presence((e - entryOnTime) >> 4)
	case entryPress:
		data := r.bytes()
		if err := validatePress(data); err != nil {
			return err
		}
		d.pressed = d.pressed.with(slot)
		d.inputs[slot].Pressed = binary.LittleEndian.Uint32(data)
	case entryCommand:
		data := r.bytes()
		d.commands[slot] = append(d.commands[slot], data)
		return d.spec.Command.Validate(data)
	case entryLeft:
		d.playing = d.playing.without(slot)
		d.left = append(d.left, rules.Departure{Slot: slot, Final: true, Cause: rules.Cause(r.byte())})
	default:
		return errEntry
	}
	return nil
}
