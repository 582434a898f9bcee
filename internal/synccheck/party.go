package synccheck

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/coopkit/coopkit/rules"
)

// party is the players of a run, who come and go as its netcode allows.
type party[G any] struct {
	*run[G]
	random  *rand.Rand
	picks   []string
	members []*member
	host    rules.Slot
	// made counts the members so far.
	made uint64
	// buttons are those that this run presses. One of them may end it at once,
	// so no run has them all.
	buttons []uint32
}

type presence uint8

const (
	here presence = iota
	away
	gone
)

type member struct {
	rules.Player
	presence presence
	// silent counts the steps for which its input is still missing.
	silent int
	controls
}

func newParty[G any](r *run[G]) *party[G] {
	p := &party[G]{run: r, random: rand.New(rand.NewPCG(r.script.Seed, 6)), picks: r.rules.Picks(r.Content)}
	if len(p.picks) == 0 {
		must("Picks", errors.New("it offers nothing"))
	}
	for slot := range cmp.Or(r.Players, r.spec.MinPlayers+p.random.IntN(r.spec.MaxPlayers-r.spec.MinPlayers+1)) {
		p.members = append(p.members, p.newMember(slot))
	}
	if n := len(p.members); n > 2 && p.oneIn(3) {
		bot := p.members[n-1]
		bot.Player = rules.Player{Slot: bot.Slot, Pick: bot.Pick, Bot: true}
	}
	for bit := range 32 {
		// Any two seeds in a row press every button between them.
		if (r.script.Seed+uint64(bit))%3 != 0 {
			p.buttons = append(p.buttons, 1<<bit)
		}
	}
	return p
}

func (p *party[G]) oneIn(n int) bool { return p.random.IntN(n) == 0 }

func (p *party[G]) newMember(slot int) *member {
	m := &member{Player: rules.Player{Slot: rules.Slot(slot), Pick: p.picks[p.random.IntN(len(p.picks))]}}
	// Some have none. The keys take nothing from the generator, so they change no other input.
	p.made++
	if (p.script.Seed+p.made)%4 != 0 {
		m.Key = sha256.Sum256(binary.AppendUvarint(nil, p.made))
	}
	if slot < len(p.Loadouts) {
		m.Loadout = p.Loadouts[slot]
	}
	m.helds = sampler{codec: p.spec.Held, random: p.random}
	m.answers = sampler{codec: p.spec.Answer, random: p.random}
	m.commands = sampler{codec: p.spec.Command, random: p.random}
	return m
}

func (p *party[G]) players() (players []rules.Player) {
	for _, m := range p.members {
		players = append(players, m.Player)
	}
	return players
}

// next makes the inputs of the run's next step.
func (p *party[G]) next() rules.PlayerInputs {
	step := rules.PlayerInputs{Step: rules.Step(p.done)}
	// About four times a run, however long it is.
	if p.oneIn(max(p.Steps/4, 8)) {
		p.leave(&step)
	} else if p.oneIn(max(p.Steps/8, 4)) {
		p.join(&step)
	}
	if p.members[p.host].presence != here {
		p.host = rules.Slot(slices.IndexFunc(p.members, func(m *member) bool { return m.presence == here && !m.Bot }))
	}
	step.Host = p.host
	for _, m := range p.members {
		if p.spec.Netcode.Has(rules.CarryOn) && p.oneIn(300) {
			m.silent = 1 + p.random.IntN(10)
		}
		// The state does not have one who is only now joining.
		joining := len(step.Joined) > 0 && step.Joined[0].Slot == m.Slot
		in := rules.Input{Missing: m.Bot || m.presence != here || m.silent > 0}
		if !in.Missing && !joining {
			in = p.input(m)
		}
		m.silent = max(0, m.silent-1)
		step.Inputs = append(step.Inputs, in)
	}
	return step
}

func (p *party[G]) leave(step *rules.PlayerInputs) {
	playing := 0
	for _, m := range p.members {
		if m.presence == here && !m.Bot {
			playing++
		}
	}
	m := p.members[p.random.IntN(len(p.members))]
	// A run needs one player, and without migration its host.
	needed := m.presence == here && playing == 1 || m.Slot == 0 && !p.spec.Netcode.Has(rules.Migration)
	if m.Bot || m.presence == gone || needed {
		return
	}
	d := rules.Departure{Slot: m.Slot, Final: true, Cause: []rules.Cause{rules.Quit, rules.Stalled, rules.Kicked}[p.random.IntN(3)]}
	if m.presence == away {
		d.Cause = rules.Expired
	} else if p.spec.Netcode.Has(rules.Rejoin) && d.Cause == rules.Stalled {
		d.Final = false
	}
	m.presence, m.now = away, rules.Input{}
	if d.Final {
		m.presence = gone
	}
	step.Left = append(step.Left, d)
}

func (p *party[G]) join(step *rules.PlayerInputs) {
	late := p.spec.Netcode.Has(rules.LateJoin)
	for slot, m := range p.members {
		switch {
		case m.presence == away:
			m.presence, m.Returning = here, true
		case m.presence == gone && late:
			p.members[slot] = p.newMember(slot)
		default:
			continue
		}
		step.Joined = append(step.Joined, p.members[slot].Player)
		return
	}
	if late && len(p.members) < p.spec.MaxPlayers && p.oneIn(2) {
		m := p.newMember(len(p.members))
		p.members, step.Joined = append(p.members, m), append(step.Joined, m.Player)
	}
}
