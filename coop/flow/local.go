package flow

import (
	"cmp"
	"errors"
	"math/rand/v2"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/signal"
)

// local is the fallback of the services: one player, with nothing to reach, load or keep.
type local struct {
	seats uint64
	seat  coop.SeatStatus
	room  coop.Lobby
	load  coop.LoadStatus
	run   coop.RunStatus
}

const localID coop.MemberID = 1

var errNoNetwork = errors.New("this game has no network")

func (*local) Publish([]byte)                   {}
func (*local) Ask([]byte)                       {}
func (*local) Receive() (coop.MemberID, []byte) { return 0, nil }

func (l *local) Host(options coop.HostOptions) {
	l.Leave()
	l.seats++
	l.seat = coop.SeatStatus{Serial: l.seats, Open: true, Self: localID, Host: localID, InTouch: true, Enough: true}
	self := coop.LobbyPlayer{ID: localID, Name: cmp.Or(signal.CleanName(options.Name), "Host"), Pick: options.Pick, Linked: true, Compatible: true}
	l.room = coop.Lobby{Role: coop.RoleHost, Self: localID, Players: []coop.LobbyPlayer{self}, MaxPlayers: 1, Settings: options.Settings, CanStart: true}
}

func (l *local) Join(string, coop.JoinOptions) {
	l.Leave()
	l.seats++
	failure := coop.Failed{Reason: coop.ReasonRoom, Cause: signal.Unreachable, Message: errNoNetwork.Error(), Err: errNoNetwork}
	l.seat = coop.SeatStatus{Serial: l.seats, Online: true, Failure: &failure}
}

func (l *local) Leave() <-chan struct{} {
	*l = local{seats: l.seats}
	left := make(chan struct{})
	close(left)
	return left
}

func (l *local) SetBots(n int)               { l.room.Bots = n }
func (*local) SetLoadout([]byte)             {}
func (l *local) SeatStatus() coop.SeatStatus { return l.seat }
func (l *local) Room() coop.Lobby            { return l.room }

func (*local) Search(coop.SearchOptions) error { return errNoNetwork }
func (*local) CancelSearch()                   {}
func (*local) ReturnToParty()                  {}
func (*local) SearchStatus() coop.SearchStatus { return coop.SearchStatus{} }

func (l *local) Load()                       { l.load = coop.LoadStatus{Active: true, Own: true, All: true} }
func (l *local) Reopen()                     { l.load = coop.LoadStatus{} }
func (l *local) LoadStatus() coop.LoadStatus { return l.load }

func (l *local) Begin()                    { l.load, l.run.Run = coop.LoadStatus{}, coop.RunID(rand.Uint64()|1) }
func (l *local) RunStatus() coop.RunStatus { return l.run }

func (*local) Rank() int             { return 0 }
func (*local) Award(Result) Earnings { return Earnings{} }
