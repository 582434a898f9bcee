package player

import (
	"math/rand/v2"
	"slices"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/quickplay"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Request asks for a seat.
type Request struct {
	Name string `json:"name"`
	Pick string `json:"pick"`
	// Couch is the further players at this machine.
	Couch         []coop.LocalPlayer `json:"couch"`
	ShowToFriends bool               `json:"showToFriends"`
	// Bot has the bot play this seat.
	Bot bool `json:"bot"`

	// Code is the room to join, as it was typed. Without one the player hosts.
	Code string `json:"code"`
	// Listed says that it was taken from the list of rooms.
	Listed bool `json:"listed"`
	// Token takes a seat back, and Watch asks for one without a hero.
	Token coop.Token `json:"token"`
	Watch bool       `json:"watch"`
	// Password is the room's, to give or to set.
	Password string `json:"password"`

	// The rest is for a host. Quick looks for strangers at once.
	Quick       bool       `json:"quick"`
	Public      bool       `json:"public"`
	Title       string     `json:"title"`
	Alone       bool       `json:"alone"`
	Bots        int        `json:"bots"`
	Steps       rules.Step `json:"steps"`
	StartAtOnce bool       `json:"startAtOnce"`
	// Resume opens the room on what [Player.Offer] or [Player.OfferFrom] was last given.
	Resume bool `json:"resume"`

	Mode demo.GameMode `json:"mode"`
	Race demo.Race     `json:"race"`
	Map  string        `json:"map"`
}

// Sit leaves any seat and takes a new one.
func (p *Player) Sit(r Request) {
	p.Leave()
	p.seat = seat{door: &door{progress: p.Progress}, listed: r.Listed}
	p.recorder.Forget()
	if r.Bot {
		p.seat.bot = demo.NewBot(rand.Uint64())
	}
	settings := demo.NewSettings(r.Steps, r.Mode, r.Race, r.Map).Encode()
	p.seat.setup = flow.Setup{Bots: r.Bots, Room: coop.HostOptions{
		Name: r.Name, Pick: r.Pick, Offline: r.Alone, Couch: r.Couch, ShowToFriends: r.ShowToFriends, Settings: settings, Admit: p.seat.door.admit,
		Password: r.Password, Public: r.Public, Info: []byte(signal.CleanName(r.Title)),
	}}
	if r.Resume {
		p.seat.setup.Room.Resume, p.seat.setup.Room.ResumeAt = p.offer.file, new(p.offer.step)
	}
	if r.Quick {
		p.seat.setup.Search = searchFor(1+len(r.Couch), settings)
	}
	p.flow.Configure(p.seat.setup)
	switch {
	case r.Code != "":
		p.flow.Join(r.Code, coop.JoinOptions{
			Name: r.Name, Pick: r.Pick, Token: r.Token, Spectate: r.Watch, Password: r.Password, Admit: p.seat.door.admit,
			Couch: r.Couch, ShowToFriends: r.ShowToFriends,
			SitOut: !r.Bot && !r.Watch, // one who comes late picks a hero first
		})
	case r.Quick, r.StartAtOnce:
		p.flow.Deploy()
	default:
		p.flow.Request(flow.EventPlay)
	}
}

func searchFor(party int, settings []byte) *coop.SearchOptions {
	playlist := quickplay.Playlist(quickplay.SizeFor(party))
	playlist.Settings = settings
	return &coop.SearchOptions{Playlist: playlist}
}

// Start has a host's lobby play by itself.
func (p *Player) Start() { p.search(nil) }

// QuickPlay has a host's lobby look for strangers, as one party.
func (p *Player) QuickPlay() {
	room := p.flow.Snapshot().Room
	p.search(searchFor(len(room.Players), room.Settings))
}

func (p *Player) search(options *coop.SearchOptions) {
	p.seat.setup.Search = options
	p.flow.Configure(p.seat.setup)
	p.flow.Request(flow.EventSearch)
}

// Ask requests one of a [Stage]'s events, and reports whether the player's ticket
// is still good afterwards.
func (p *Player) Ask(e flow.Event) (keepsSeat bool) {
	hasParty := p.flow.Snapshot().Room.Matched
	p.flow.Request(e)
	now := p.flow.Snapshot()
	if now.State == flow.StateMainMenu {
		p.wardrobe.useOwn()
	}
	return now.State != flow.StateMainMenu && (hasParty || now.Connection != flow.ConnectionOffline)
}

// waysOut are the requests that lead towards the menu.
var waysOut = []flow.Event{flow.EventLeave, flow.EventBack, flow.EventToMenu, flow.EventRecover}

// Leave goes to the menu from any state, and drops the news of the states in between.
func (p *Player) Leave() {
	// A match among strangers is the furthest: from it to the party, and from that to the menu.
	for range 3 {
		events := p.flow.Snapshot().Events
		if i := slices.IndexFunc(events, func(e flow.Event) bool { return slices.Contains(waysOut, e) }); i >= 0 {
			p.flow.Request(events[i])
		} else if p.flow.State() != flow.StateMainMenu {
			p.flow.WalkAway()
		}
	}
	for range p.flow.News() {
		continue
	}
	p.seat.snapshot, p.seat.stage = flow.Snapshot{}, Stage{}
	p.wardrobe.useOwn()
}

// keepChoices carries the lobby's choices over to a room that the flow opens
// by itself, as it does for a host who has abandoned a run.
func (p *Player) keepChoices(l coop.Lobby) {
	room := &p.seat.setup.Room
	room.Couch, p.seat.setup.Bots = nil, l.Bots
	for _, member := range l.Players {
		if member.ID == l.Self && member.LocalIndex == 0 {
			room.Name, room.Pick = member.Name, member.Pick
		} else if member.ID == l.Self {
			room.Couch = append(room.Couch, coop.LocalPlayer{Name: member.Name, Pick: member.Pick})
		}
	}
	p.flow.Configure(p.seat.setup)
}
