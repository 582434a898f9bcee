package player

import (
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/scene"
	"github.com/coopkit/coopkit/rules"
)

// Status is the player's inner state, for the network panel and for tests.
type Status struct {
	Phase coop.Phase `json:"phase"`
	Step  rules.Step `json:"step"`
	Slot  rules.Slot `json:"slot"`
	// Hashes are the run's latest, oldest first.
	Hashes []Hash      `json:"hashes"`
	Hero   scene.Point `json:"hero"`
	// Couch are the further players' heroes.
	Couch   []scene.Point `json:"couch"`
	Paused  bool          `json:"paused"`
	Enemies int           `json:"enemies"`
	// Path and RTTMs are those of the slowest link.
	// Path is empty if there is none.
	Path    coop.Path `json:"path"`
	RTTMs   float64   `json:"rttMs"`
	DelayMs float64   `json:"delayMs"`
	// Ahead is the number of steps that the last frame predicted.
	Ahead     int  `json:"ahead"`
	LateSteps int  `json:"lateSteps"`
	Hosting   bool `json:"hosting"`
	// Players are the people in the run.
	Players []SlotStatus `json:"players"`
	Links   []LinkStatus `json:"links"`
}

// SlotStatus is how well a player keeps up.
type SlotStatus struct {
	Name     string `json:"name"`
	Host     bool   `json:"host"`
	Replaced int    `json:"replaced"`
	Missing  bool   `json:"missing"`
	Slow     bool   `json:"slow"`
}

// LinkStatus is a link, by the name of its other end. Its counts are bytes.
type LinkStatus struct {
	Name     string    `json:"name"`
	Path     coop.Path `json:"path"`
	RTTMs    float64   `json:"rttMs"`
	JitterMs float64   `json:"jitterMs"`
	BufferMs float64   `json:"bufferMs"`
	Loss     float64   `json:"loss"`
	Sent     int64     `json:"sent"`
	Received int64     `json:"received"`
}

// Hash is the state's hash after some steps.
type Hash struct {
	Step rules.Step `json:"step"`
	Hash string     `json:"hash"`
}

// Status needs no frames, so it is as good in a hidden tab.
func (p *Player) Status() Status {
	debug, stats := p.Client.Debug(), p.Client.Stats()
	status := Status{
		Phase: p.Client.Phase(), Step: debug.Step, Slot: debug.Slot, Hashes: []Hash{}, Couch: []scene.Point{},
		DelayMs: milliseconds(stats.InputDelay),
		Ahead:   stats.Ahead, LateSteps: stats.LateSteps, Players: []SlotStatus{}, Links: []LinkStatus{},
	}
	for _, h := range debug.Hashes {
		status.Hashes = append(status.Hashes, Hash{h.Step, h.Hash.String()})
	}
	if g := debug.State; g != nil {
		status.Paused, status.Enemies = g.Paused, len(g.Enemies)
		if int(debug.Slot) < len(g.Heroes) {
			status.Hero, status.Hosting = scene.PointOf(g.Heroes[debug.Slot].Pos), stats.Host == debug.Slot
		}
		for _, slot := range p.seat.run.company.Couch {
			if h := g.Hero(slot); h != nil {
				status.Couch = append(status.Couch, scene.PointOf(h.Pos))
			}
		}
		status.addNetwork(stats, g, &p.seat.run.company)
	}
	return status
}

func (s *Status) addNetwork(stats coop.Stats, g *demo.Game, company *Company) {
	for i, p := range stats.Players {
		if slot := rules.Slot(i); g.Hero(slot) != nil && !g.Heroes[slot].IsBot {
			s.Players = append(s.Players, SlotStatus{company.nameOf(slot), slot == stats.Host, p.ReplacedInputs, p.Missing, p.Slow})
		}
	}
	for _, l := range stats.Links {
		if l.Slot != rules.NoSlot && g.Hero(l.Slot) == nil {
			continue // its player has left
		}
		link := LinkStatus{
			company.nameOf(l.Slot), l.Path, milliseconds(l.RoundTrip), milliseconds(l.Jitter), milliseconds(l.Buffer),
			l.Loss, l.BytesSent, l.BytesReceived,
		}
		s.Links = append(s.Links, link)
		if link.RTTMs >= s.RTTMs {
			s.Path, s.RTTMs = link.Path, link.RTTMs
		}
	}
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
