package lobby

import "reflect"

// Preview is the plan that a preload would send if it were released now, so that a countdown can
// show the world. It binds nobody, and has no run.
type Preview struct {
	Plan Plan `cbor:"1,keyasint"`
}

// Preview returns the host's latest, once this player has loaded and could accept it, or else nil. It
// is another pointer after each change.
func (p *Player) Preview() *Plan {
	if p.preview == nil || p.stage != Loading || !p.Progress().Ready {
		return nil
	}
	checked := *p.preview
	checked.Running = true // a spectator has no slot in it
	if checked.Check(p.LoadedGame(), p.Self) != nil {
		return nil
	}
	return p.preview
}

func (p *Player) notePreview(plan Plan) {
	if !reflect.DeepEqual(p.preview, &plan) {
		p.preview = &plan
	}
}

// sharePreview sends none of a save, whose state only the host has.
func (h *Host) sharePreview() {
	p := h.player
	if !h.Loaded() || !h.Preloading() || h.preload.released || p.Save != nil {
		return
	}
	plan := Plan{Seed: h.seed(), Settings: p.Setup.Settings, Fingerprint: p.LoadedGame().Fingerprint, Seats: h.planSeats()}
	if len(plan.Seats) == 0 {
		return
	}
	p.notePreview(plan)
	for _, g := range h.guests {
		if g.state == present && !g.hello.SitsOut {
			h.emit(Send{g.id, Preview{plan}})
		}
	}
}

// seed is drawn once for each start, so that the run is the one that was previewed.
func (h *Host) seed() uint64 {
	if seed := h.player.Setup.Seed; seed != 0 {
		return seed
	}
	if h.start.seed == 0 {
		h.start.seed = h.player.draw()
	}
	return h.start.seed
}
