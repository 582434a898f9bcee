package flow_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
)

// fake is every service at once. It notes what it is asked, and a test sets what it says.
type fake struct {
	screens
	bank
	now time.Duration

	seat, party coop.SeatStatus
	search      coop.SearchStatus
	load        coop.LoadStatus
	run         coop.RunStatus

	calls            map[string]int
	inbox, published [][]byte
	// sender is whom the inbox is from.
	sender coop.MemberID
}

func newFake(t *testing.T, options flow.Options) *fake {
	k := &fake{calls: map[string]int{}, sender: 1}
	k.seat.Connectable = true
	options.Services = flow.Services{Network: k, Lobby: fakeLobby{k}, Matchmaking: k, Loading: k, Match: k, Progression: &k.bank}
	options.Now = func() time.Duration { return k.now }
	k.Flow = flow.New(options)
	require.True(t, k.Request(flow.EventReady))
	return k
}

func (k *fake) pass(d time.Duration) {
	for end := k.now + d; k.now < end; k.read() {
		k.now += 50 * time.Millisecond
	}
}

func (k *fake) sit(self coop.MemberID) {
	k.calls["seat"]++
	k.seat = coop.SeatStatus{Serial: uint64(k.calls["seat"]), Connectable: true, Open: true, Online: true, Self: self, Host: 1, InTouch: true, Enough: true}
	k.search, k.load, k.run = coop.SearchStatus{}, coop.LoadStatus{}, coop.RunStatus{}
}

// find ends a search with a match that this player hosts.
func (k *fake) find() {
	k.party = k.seat
	k.sit(1)
	k.seat.Matched = true
	k.read()
}

// bring takes a searching flow as far as a state.
func (k *fake) bring(t *testing.T, state flow.State) {
	t.Helper()
	for _, next := range []func(){
		k.find,
		func() { k.load.All = true },
		func() { k.pass(3 * time.Second) },
		func() { k.run.Last.Run = k.run.Run },
		func() { k.pass(5 * time.Second) },
	} {
		if k.read(); k.State() != state {
			next()
		}
	}
	require.Equal(t, state, k.Snapshot().State)
}

// fakeLobby keeps the lobby's Join apart from the flow's.
type fakeLobby struct{ *fake }

func (l fakeLobby) Host(options coop.HostOptions) {
	l.sit(1)
	l.seat.Online = !options.Offline
}

func (l fakeLobby) Join(string, coop.JoinOptions) { l.sit(2) }
func (fakeLobby) SetBots(int)                     {}
func (fakeLobby) SetLoadout([]byte)               {}
func (l fakeLobby) SeatStatus() coop.SeatStatus   { return l.seat }
func (fakeLobby) Room() coop.Lobby                { return coop.Lobby{} }

func (l fakeLobby) Leave() <-chan struct{} {
	l.seat, l.load, l.run = coop.SeatStatus{Connectable: true}, coop.LoadStatus{}, coop.RunStatus{}
	return nil
}

func (k *fake) Publish(message []byte) { k.published = append(k.published, message) }
func (k *fake) Ask([]byte)             { k.calls["ask"]++ }

func (k *fake) Receive() (from coop.MemberID, message []byte) {
	if len(k.inbox) > 0 {
		message, k.inbox = k.inbox[0], k.inbox[1:]
	}
	return k.sender, message
}

func (k *fake) Search(coop.SearchOptions) error {
	k.search = coop.SearchStatus{Active: true, Searching: coop.Searching{Found: 1, Players: 4}}
	return nil
}

func (k *fake) CancelSearch()                   { k.search = coop.SearchStatus{} }
func (k *fake) SearchStatus() coop.SearchStatus { return k.search }

func (k *fake) ReturnToParty() {
	k.seat, k.load, k.run = k.party, coop.LoadStatus{}, coop.RunStatus{}
}

func (k *fake) Load()                       { k.load = coop.LoadStatus{Active: true} }
func (k *fake) Reopen()                     { k.load, k.run.Run = coop.LoadStatus{}, 0 }
func (k *fake) LoadStatus() coop.LoadStatus { return k.load }

func (k *fake) Begin() {
	k.calls["begin"]++
	if k.load = (coop.LoadStatus{}); k.run.Failure == nil {
		k.run.Run = coop.RunID(k.calls["begin"])
	}
}

func (k *fake) RunStatus() coop.RunStatus { return k.run }
