package coop

import (
	"github.com/coopkit/coopkit/internal/sim"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// preview is the world that a run would start with, for a flow's countdown. Only a view has it made.
type preview struct {
	plan *lobby.Plan
	// frame has no state if the game's New has failed, which the start will then tell.
	frame Frame[sim.State]
}

func (s *seat) viewPreview() (f Frame[sim.State], ok bool) {
	player := s.member.Player
	plan := player.Preview()
	if plan == s.preview.plan {
		return s.preview.frame, s.preview.frame.Current != nil
	}
	s.preview = preview{plan: plan}
	if plan == nil {
		return f, false
	}
	f = Frame[sim.State]{Preview: true, Local: rules.Local{Slot: plan.Slot(player.Self)}}
	for slot, seat := range plan.Seats {
		f.Local.Names, f.Keys = append(f.Local.Names, signal.CleanName(seat.Name)), append(f.Keys, seat.Key)
		if seat.Peer == player.Self && !seat.Bot {
			f.Local.Slots = append(f.Local.Slots, rules.Slot(slot))
		}
	}
	if f.Local.Slot == rules.NoSlot && !s.server.Player.Spectate {
		return f, false
	}
	game := s.client.games(player.LoadedGame().Content())
	state, err := game.Rules.New(plan.GameSetup(game.Content), &rules.Events{})
	if err != nil {
		return f, false
	}
	f.Previous, f.Current, f.Confirmed = state, state, state
	s.preview.frame = f
	return f, true
}
