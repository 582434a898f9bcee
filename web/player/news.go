package player

import (
	"reflect"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/web/scene"
)

// News is what has changed, to be taken in the order of its fields.
type News struct {
	Lobby   *Lobby         `json:"lobby,omitempty"`
	Started *Started       `json:"started,omitempty"`
	HUD     *scene.HUD     `json:"hud,omitempty"`
	Waiting *Waiting       `json:"waiting,omitempty"`
	Notices []scene.Notice `json:"notices,omitempty"`
	// Result comes once it is safe to leave. A Failure may still follow it.
	Result  *scene.Result  `json:"result,omitempty"`
	Failure *scene.Failure `json:"failure,omitempty"`
}

// Empty reports whether nothing has changed, as on most frames.
func (n *News) Empty() bool { return reflect.ValueOf(n).Elem().IsZero() }

// Lobby is the room before a run.
type Lobby struct {
	Hosting bool `json:"hosting"`
	// Code is empty for a player who is alone.
	Code    signal.Code `json:"code"`
	Members []Member    `json:"members"`
	// Bots counts those that the members leave room for, and BotRoom that room.
	Bots     int  `json:"bots"`
	BotRoom  int  `json:"botRoom"`
	CanStart bool `json:"canStart"`
}

// Member is a person in a lobby. The host comes first.
type Member struct {
	Name    string `json:"name"`
	Pick    string `json:"pick"`
	Own     bool   `json:"own"`
	Linked  bool   `json:"linked"`
	Matches bool   `json:"matches"`
}

// Started names the players of a run, by slot.
type Started struct {
	Slot  rules.Slot `json:"slot"`
	Names []string   `json:"names"`
}

// Waiting lists the slots that hold up the run, and those that are choosing.
type Waiting struct {
	For      []int `json:"for"`
	Choosing []int `json:"choosing"`
}

func (p *Player) note(news *News, e coop.Event) {
	switch e := e.(type) {
	case coop.Lobby:
		if !p.seat.startAtOnce {
			news.Lobby = lobbyOf(e)
		} else if e.CanStart {
			p.Client.Start()
		}
	case coop.Started:
		p.seat.started, p.seat.slot = true, e.Slot
		news.Started = &Started{e.Slot, e.Names}
	case coop.Waiting:
		news.Waiting = &Waiting{numbers(e.For), numbers(e.Choosing)}
	case coop.Failed:
		news.Failure = new(scene.Explain(e))
	}
}

func lobbyOf(l coop.Lobby) *Lobby {
	room := max(0, l.MaxPlayers-len(l.Players))
	lobby := &Lobby{Hosting: l.Role == coop.RoleHost, Code: l.Code, Bots: min(l.Bots, room), BotRoom: room, CanStart: l.CanStart}
	for _, p := range l.Players {
		lobby.Members = append(lobby.Members, Member{p.Name, p.Pick, p.ID == l.Self, p.Linked, p.Matches})
	}
	return lobby
}

// numbers keeps JSON from taking a list of slots for bytes.
func numbers(slots []rules.Slot) []int {
	list := make([]int, len(slots))
	for i, slot := range slots {
		list[i] = int(slot)
	}
	return list
}

// staleSteps is the age at which an event is no longer worth a sound or a word.
// A hidden tab comes back to many such, and the HUD has all that still matters.
const staleSteps = demo.StepRate

func (p *Player) notices(events []coop.Run, now rules.Step) (notices []scene.Notice) {
	for _, e := range events {
		if e.CatchingUp || e.Step+staleSteps < now {
			continue
		}
		if notice, ok := scene.NoticeOf(e.Event, p.seat.slot); ok {
			notices = append(notices, notice)
		}
	}
	return notices
}

func (p *Player) changedHUD(g *demo.Game) *scene.HUD {
	// The run may begin between the events and the view, and Started goes first.
	if !p.seat.started {
		return nil
	}
	hud := scene.HUDOf(g, p.seat.slot)
	if reflect.DeepEqual(hud, p.seat.hud) {
		return nil
	}
	p.seat.hud = hud
	return &hud
}
