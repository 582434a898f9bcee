package bot

import (
	"errors"
	"fmt"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/rules"
)

// couch returns the further players, with picks if the lobby has said what there is.
func (c Config) couch(picks []string) []coop.LocalPlayer {
	couch := make([]coop.LocalPlayer, c.Couch)
	for i := range couch {
		if c.Name != "" {
			couch[i].Name = fmt.Sprintf("%s %d", c.Name, i+2)
		}
		if len(picks) > 0 {
			couch[i].Pick = picks[(i+1)%len(picks)]
		}
	}
	return couch
}

func (p *player) pickForCouch(l coop.Lobby) error {
	for _, other := range l.Players {
		if other.ID == l.Self && other.LocalIndex > 0 && other.Pick == "" {
			return p.client.SetCouch(p.couch(l.Picks)...)
		}
	}
	return nil
}

// steer has each of the seat's bots make its move.
func (p *player) steer() (err error) {
	var moves []demo.Move
	p.client.View(func(f coop.Frame[demo.Game]) {
		for i, slot := range f.Local.Slots[:min(len(f.Local.Slots), len(p.minds))] {
			moves = append(moves, p.minds[i].Play(f.Current, slot))
		}
	})
	for i, move := range moves {
		local := p.client.Local(rules.LocalIndex(i))
		if controls := (coop.Controls{Held: move.Held, Pressed: move.Pressed}); i == 0 {
			p.controls = controls
		} else {
			local.Control(controls)
		}
		if move.Answer != nil {
			err = errors.Join(err, local.Answer(move.Answer))
		}
	}
	return err
}
