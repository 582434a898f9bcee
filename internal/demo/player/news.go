package player

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/scene"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// News is what has changed, to be taken in the order of its fields.
type News struct {
	// Looks come when the content in use changes.
	Looks    *scene.Looks `json:"looks,omitempty"`
	Standing *Standing    `json:"standing,omitempty"`
	// Continue is how far the newest save has come, or empty for none.
	Continue     *string     `json:"continue,omitempty"`
	Rooms        *Rooms      `json:"rooms,omitempty"`
	FriendsRooms *Rooms      `json:"friendsRooms,omitempty"`
	Ticket       *Ticket     `json:"ticket,omitempty"`
	Connection   *Connection `json:"connection,omitempty"`
	Lobby        *Lobby      `json:"lobby,omitempty"`
	Loading      []Loader    `json:"loading,omitempty"`
	Fetch        *Fetch      `json:"fetch,omitempty"`
	// Spawned are the names, by slot, of the world that waits for the countdown.
	Spawned  []string       `json:"spawned,omitempty"`
	Started  bool           `json:"started,omitempty"`
	Company  *Company       `json:"company,omitempty"`
	HUD      *scene.HUD     `json:"hud,omitempty"`
	Waiting  *Waiting       `json:"waiting,omitempty"`
	Notices  []scene.Notice `json:"notices,omitempty"`
	Chat     []Line         `json:"chat,omitempty"`
	Pointers []Pointer      `json:"pointers,omitempty"`
	// FreshRound says that what lingers of the last round must go.
	FreshRound bool   `json:"freshRound,omitempty"`
	Stage      *Stage `json:"stage,omitempty"`
	// Result is the report of a run, finished or not. A Failure may still follow it.
	Result  *scene.Result  `json:"result,omitempty"`
	Failure *scene.Failure `json:"failure,omitempty"`
	// KeepsSeat says that the Failure leaves the player in its party.
	KeepsSeat bool `json:"keepsSeat,omitempty"`
}

// Empty reports whether nothing has changed, as on most frames.
func (n *News) Empty() bool { return reflect.ValueOf(n).Elem().IsZero() }

// changed returns now, and keeps it as the last, unless the page already has it.
func changed[T any](last *T, now T) *T {
	if reflect.DeepEqual(*last, now) {
		return nil
	}
	*last = now
	return new(now)
}

// Ticket is what takes the seat back.
type Ticket struct {
	Code  signal.Code `json:"code"`
	Token coop.Token  `json:"token"`
}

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
	Locked   bool `json:"locked"`
	// Waits says that the room has a run in which this player has no part.
	Waits bool `json:"waits"`
	// Game names the mode and the map, once the player is linked.
	Game   string `json:"game"`
	Public bool   `json:"public"`
	// Dedicated says that the host is not among the members.
	Dedicated bool `json:"dedicated"`
	// Continues is the time of the save that the run will go on from, or empty, and Saved are its heroes.
	Continues string      `json:"continues"`
	Saved     []SavedHero `json:"saved"`
}

// Member is a person in a lobby. The host comes first.
type Member struct {
	ID         coop.MemberID    `json:"id"`
	Index      rules.LocalIndex `json:"index"`
	Name       string           `json:"name"`
	Pick       string           `json:"pick"`
	Own        bool             `json:"own"`
	Linked     bool             `json:"linked"`
	Compatible bool             `json:"matches"`
	Ready      bool             `json:"ready"`
	Spectator  bool             `json:"spectator"`
	SitsOut    bool             `json:"sitsOut"`
	// Key is empty unless the member can be blocked.
	Key string `json:"key"`
}

// Loader is one player on the loading screen, whose Progress is from 0 to 1.
type Loader struct {
	Name     string  `json:"name"`
	Progress float64 `json:"progress"`
	Ready    bool    `json:"ready"`
	Stage    string  `json:"stage"`
}

// Waiting lists the slots that hold up the run, and those that are choosing.
type Waiting struct {
	For      []rules.Slot `json:"for"`
	Choosing []rules.Slot `json:"choosing"`
}

func (p *Player) observe(news *News, e coop.Event) {
	p.seat.outage.observe(e)
	switch e := e.(type) {
	case coop.Seated:
		if code := e.Token.Code(); code != "" {
			news.Ticket = &Ticket{code, e.Token}
		}
	case coop.Lobby:
		p.seat.run, news.Started = run{}, false
		news.Waiting, news.Loading = nil, nil
		if e.Role == coop.RoleHost {
			news.Fetch = &Fetch{} // any offer has gone with the last host
		}
		if !e.Matched { // strangers go straight to the load
			news.Lobby, p.seat.hasLobby = lobbyOf(e), true
			p.wardrobe.useLobby(p.Client.Content())
			p.keepChoices(e)
		}
	case coop.Loading:
		news.Loading = nil
		for _, player := range e.Players {
			news.Loading = append(news.Loading, Loader{player.Name, player.Progress, player.Ready, player.Stage})
		}
	case coop.Started:
		if e.From != 0 {
			news.Notices = append(news.Notices, scene.Notice{Kind: "host", Text: "The others could not be reached, so this is now a run of its own"})
			break
		}
		p.seat.run = run{started: true, company: Company{Slot: e.Slot, Names: e.Names}}
		p.names, p.seat.setup.Room.Resume = e.Names, nil
		news.Fetch = &Fetch{} // an offer may have gone with its host
		news.Started, news.Company = true, new(p.seat.run.company)
	case coop.Message:
		news.hear(e)
	case coop.ContentOffered:
		news.Fetch = fetchOf(e)
	case coop.Fetching:
		news.Fetch = &Fetch{Received: e.Received, Bytes: e.Total}
	case coop.Fetched:
		news.Fetch = &Fetch{}
	case coop.Paced:
		news.Notices = append(news.Notices, scene.Notice{Kind: "pace", Text: fmt.Sprintf("The speed is now %d%%", e.Pace)})
	case coop.Notice:
		news.Notices = append(news.Notices, scene.Notice{Kind: "server", Text: "The server says: " + e.Text})
	case coop.Predicted:
		p.seat.run.cues.Hear(e.Event)
	case coop.Resynced:
		p.seat.run.cutPicture()
	case coop.Migrated:
		notice := scene.Notice{Kind: "host", Text: "You are the host now"}
		if company := &p.seat.run.company; e.Host == rules.NoSlot {
			notice.Text = "The run has a new host"
		} else if e.Host != company.Slot {
			notice.Text = company.nameOf(e.Host) + " is the host now"
		}
		news.Notices = append(news.Notices, notice)
	case coop.Waiting:
		news.Waiting = &Waiting{append([]rules.Slot{}, e.For...), append([]rules.Slot{}, e.Choosing...)} // never null
	case coop.SaveFailed:
		if !p.seat.unsaved && p.seat.run.started {
			news.Notices = append(news.Notices, scene.Notice{Kind: "recording", Text: "The browser has not saved this run. It goes on"})
		}
		p.seat.unsaved = true
	case coop.RecordingFailed:
		news.Notices = append(news.Notices, scene.Notice{Kind: "recording", Text: "The replay is full, and ends here. The run goes on"})
	}
}

var modeNames = [...]string{demo.Survival: "Survival", demo.Timed: "Timed"}

func lobbyOf(l coop.Lobby) *Lobby {
	shown := &Lobby{Hosting: l.Role == coop.RoleHost, Code: l.Code, BotRoom: l.MaxPlayers, CanStart: l.CanStart, Locked: l.Locked, Public: l.Public, Waits: l.Waits}
	if settings, err := demo.DecodeSettings(l.Settings); err == nil && len(l.Settings) > 0 {
		shown.Game = modeNames[settings.Mode] + " · " + cmp.Or(settings.Map, "hall")
	}
	for _, p := range l.Players {
		member := Member{p.ID, p.LocalIndex, p.Name, p.Pick, p.ID == l.Self, p.Linked, p.Compatible, p.Ready, p.Spectator, p.SitsOut, otherKey(p.Key, l)}
		shown.Members = append(shown.Members, member)
		if !p.Spectator && shown.BotRoom > 0 {
			shown.BotRoom--
		}
	}
	shown.Bots, shown.Dedicated = min(l.Bots, shown.BotRoom), l.Dedicated
	if l.Resumed.Run != 0 {
		shown.Continues = scene.Clock(l.Resumed.Step)
		shown.Saved, shown.Bots = savedHeroes(l.Saved)
	}
	return shown
}

// staleSteps is the age at which an event is no longer worth a sound or a word.
// A hidden tab comes back to many such, and the HUD has all that still matters.
const staleSteps = demo.StepRate

// staleRosterSteps is longer, since who came or went matters after a hiccup too.
const staleRosterSteps = 30 * demo.StepRate

func stale(e coop.Run, now rules.Step) bool {
	switch e.Event.(type) {
	case demo.Joined, demo.Left:
		return e.Step+staleRosterSteps < now
	}
	return e.CatchingUp || e.Step+staleSteps < now
}

func notices(events []coop.Run, f coop.Frame[demo.Game]) (notices []scene.Notice) {
	for _, e := range events {
		if stale(e, f.Step) {
			continue
		}
		if notice, ok := scene.NoticeOf(e.Event, f.Local.Slot); ok {
			notices = append(notices, notice)
		}
	}
	return notices
}
