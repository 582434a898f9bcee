package player

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/scene"
)

// Stage is what the page draws of the flow's snapshot.
type Stage struct {
	// Screen is the flow's, or "opening" for a lobby that has no room to show yet.
	Screen string     `json:"screen"`
	State  flow.State `json:"state"`
	Label  string     `json:"label"`
	Status string     `json:"status"`
	// Events are the requests that have a button now.
	Events  []flow.Event `json:"events"`
	Hosting bool         `json:"hosting"`
	Online  bool         `json:"online"`
	// Matched says that the room is one of strangers.
	Matched bool `json:"matched"`
	// Locked is the room's, and Deserted says that all the others of the last run have left it.
	Locked   bool `json:"locked"`
	Deserted bool `json:"deserted"`
	// Seconds are those that a search has taken, or that a countdown has left.
	Seconds int `json:"seconds"`
	// Found of Players have been found by a search.
	Found   int `json:"found"`
	Players int `json:"players"`
}

// followFlow adds the flow's news to the client's.
func (p *Player) followFlow(news *News) {
	for n := range p.flow.News() {
		switch n := n.(type) {
		case flow.Snapshot:
			p.seat.snapshot = n
			p.seat.noteCompany()
		case flow.Report:
			news.Result = new(resultOf(n))
			p.reported = reported{n.Run, p.Progress.Others(n.Keys, p.names)}
		case flow.Fault:
			news.Failure = p.explainFault(n)
			news.KeepsSeat = n.CanCarryOn && (n.Kind == flow.FaultSearch || n.Failure != nil && n.Failure.Matched)
		}
	}
	if p.seat.snapshot.State == "" {
		p.seat.snapshot = p.flow.Snapshot()
	}
	news.Stage = changed(&p.seat.stage, p.seat.presentStage())
}

func (s *seat) presentStage() Stage {
	now := &s.snapshot
	stage := Stage{
		Screen: now.Screen, State: now.State, Label: now.Label, Status: now.Status, Events: append([]flow.Event{}, now.Events...),
		Hosting: now.Hosting, Online: now.Connection != flow.ConnectionOffline, Matched: now.Room.Matched,
		Locked: now.Room.Locked,
		Found:  now.Search.Found, Players: now.Search.Players,
	}
	switch now.State {
	case flow.StateLobby:
		if !s.hasLobby {
			stage.Screen = "opening"
		}
	case flow.StateMatchmaking:
		stage.Seconds = int(now.Elapsed / time.Second)
	case flow.StatePreMatch, flow.StatePostMatch:
		stage.Seconds = int((now.Left + time.Second - 1) / time.Second)
	case flow.StateAfterAction:
		stage.Deserted = s.hadCompany && !hasCompany(now.Room, now.Hosting)
	case flow.StateLive:
		if !s.run.started { // the run is made just after the countdown
			stage.Screen = flow.StatePreMatch.Screen()
		}
	}
	return stage
}

func (s *seat) noteCompany() {
	if s.snapshot.State == flow.StateLoading {
		s.hadCompany = false
	}
	if s.snapshot.State.InMatch() && hasCompany(s.snapshot.Room, false) {
		s.hadCompany = true
	}
}

// hasCompany counts one who is away, unless it must be linked, which only a host knows after a start.
func hasCompany(room coop.Lobby, linked bool) bool {
	return slices.ContainsFunc(room.Players, func(p coop.LobbyPlayer) bool {
		otherPlayer := p.ID != room.Self && !p.Spectator
		return otherPlayer && (p.Linked || !linked)
	})
}

func resultOf(report flow.Report) scene.Result {
	if g, ok := report.State.(*demo.Game); ok && !report.Abandoned {
		return scene.ResultOf(g)
	}
	return scene.Result{Outcome: "abandoned", Title: "Run abandoned", Summary: "You played for " + report.Played.Round(time.Second).String() + "."}
}

func (p *Player) explainFault(fault flow.Fault) *scene.Failure {
	if fault.Failure != nil {
		return p.explain(*fault.Failure)
	}
	advice := "Go back to the menu to start another game."
	if fault.Kind == flow.FaultSearch {
		advice = "Your lobby is still open. Search again, or start with friends and bots."
	}
	return &scene.Failure{Title: fault.Headline, Advice: advice, Detail: fault.Detail, Recorded: len(p.Recording()) > 0}
}
