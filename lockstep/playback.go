package lockstep

import "github.com/coopkit/coopkit/rules"

// Playback reads confirmed steps that were kept, as a session would, with no
// peer and no clock.
type Playback struct {
	decoder stepDecoder
	step    rules.Step
	last    Checkpoint
}

// NewPlayback goes on from a snapshot, of a game with a resolved spec.
func NewPlayback(spec rules.Spec, from *Snapshot) (*Playback, error) {
	decoder, err := from.decoder(spec)
	if err != nil {
		return nil, err
	}
	return &Playback{decoder: decoder, step: from.Step, last: from.Checkpoint}, nil
}

// Next reads the record of the next step. The inputs are valid until the next call.
func (p *Playback) Next(record []byte) (rules.PlayerInputs, error) {
	in, err := p.decoder.decode(p.step, record)
	if err == nil {
		p.step++
	}
	return in, err
}

// Stepped follows the simulation of each step. If a session would make a
// checkpoint there, it calls hash for that of the state and returns one.
func (p *Playback) Stepped(ended bool, hash func() rules.Hash) (c Checkpoint, made bool) {
	made = checkpointDue(&p.decoder.spec, p.step, ended)
	if made {
		p.last = p.last.Fold(p.step, hash(), ended)
	}
	return p.last, made
}

// Step returns the number of steps read, with those before the snapshot.
func (p *Playback) Step() rules.Step { return p.step }

// Pace returns the host's choice, as of the last step read.
func (p *Playback) Pace() rules.Pace { return p.decoder.pace }

// Checkpoint returns the last.
func (p *Playback) Checkpoint() Checkpoint { return p.last }

// Roster returns who holds each slot, as of the last step read.
func (p *Playback) Roster() Roster { return p.decoder.roster() }

// Snapshot returns the run as it stands, but for the State and its hash.
func (p *Playback) Snapshot() *Snapshot { return p.decoder.snapshot(p.step, p.last) }
