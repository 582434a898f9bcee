package coop

import (
	"bytes"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/rules"
)

// Pilot steers a client through its [Helm]. Package flow has one, and a game needs no
// other.
type Pilot interface {
	// Tick follows each of the client's ticks, with none of its locks held.
	Tick()
}

// Helm is a client as its pilot sees it. It reads no events, which stay the game's.
// Its commands are ignored where they mean nothing, and the game's rules must not call it.
type Helm interface {
	// Ticker is the client's.
	Ticker() Ticker
	// Look brings the four statuses up to date, all as of one moment.
	// They are for the goroutine that calls it.
	Look()
	SeatStatus() SeatStatus
	SearchStatus() SearchStatus
	LoadStatus() LoadStatus
	RunStatus() RunStatus

	Host(HostOptions)
	Join(code string, options JoinOptions)
	Leave() <-chan struct{}
	SetBots(n int)
	Search(SearchOptions) error
	CancelSearch()
	ReturnToParty()
	// Room is the lobby as it stands, in any phase.
	Room() Lobby
	// SetLoadout replaces the player's loadout for the runs to come.
	SetLoadout(loadout []byte)

	// Publish sends a host's note to its guests, and to each that links before the next.
	// Ask sends a guest's to its host. A note past 512 bytes is dropped.
	Publish(note []byte)
	Ask(note []byte)
	// Receive returns the oldest unread note, or nil.
	Receive() (from MemberID, note []byte)

	// Load has a host's room load the match, and holds the run back until Begin. If the
	// host's own load fails, all are back in the lobby.
	Load()
	Begin()
	// Reopen brings a host's room back to the lobby, from a load or a run that has ended.
	Reopen()

	sealed() // so that it can gain methods
}

// SeatStatus is where a client's seat stands.
type SeatStatus struct {
	// Serial rises with each seat. It is zero with none.
	Serial uint64
	// Connectable says that the client has Rooms, with a seat or without.
	Connectable bool
	// Matched says that the room is that of a match which a search found.
	Matched bool
	// Open says that the player has got into the room, and Online that a server holds that.
	Open, Online bool
	// Host is zero while the room has none.
	Self, Host MemberID
	Term       Term
	// InTouch says that a guest hears its host, or that a host has found its feet.
	InTouch bool
	// Outage says that the client waits, within the game's grace, for the server or for a host.
	Outage bool
	// NoRematch is the message of that event, once it has come.
	NoRematch string
	// Deserted says that the run has ended, and the host is lost for good.
	Deserted bool
	// Alone says that the player has left the room to play on by itself.
	Alone bool
	// Enough says that the room has the players and bots for a run.
	Enough bool
	// Failure is set once the seat has failed.
	Failure *Failed
}

// SearchStatus is how far the party's search has come.
type SearchStatus struct {
	Active bool
	Searching
	// Ended is set if the last search came to nothing.
	Ended *SearchEnded
}

// LoadStatus is how far the load of a match has come.
type LoadStatus struct {
	// Active says that a load is under way or held, or that a run is being caught up with.
	Active bool
	// Own says that this player has loaded, and All that the host waits for nobody.
	Own, All bool
	Players  []LoadingPlayer
	// Failure is why this player's last load failed. A guest's seat fails with it.
	Failure *Failed
}

// RunStatus is how far a seat's runs have come.
type RunStatus struct {
	// Run is the id of the run that the player is in, or zero.
	Run RunID
	// From is as in [Started].
	From RunID
	// Keys are that run's players by slot, as in [Frame].
	Keys []PlayerKey
	// Last is the last run that was played to its end.
	Last Ending
	// Failure is set if the game could not start the run. The seat fails with it.
	Failure *Failed
}

// Ending is how a run ended.
type Ending struct {
	Run RunID
	// From is as in [Started].
	From RunID
	Slot rules.Slot
	// Keys are the players' by slot, as in [Frame].
	Keys  []PlayerKey
	Steps rules.Step
	// Event is the one that ended it. State is the game's *G, which must not be changed.
	Event rules.Event
	State any
}

// Steer gives the client a pilot for good, and returns it. If it has one already it
// returns that, and newPilot is not called.
func (c *Client[G]) Steer(newPilot func(Helm) Pilot) Pilot {
	c.steered.Do(func() { c.pilot.Store(new(newPilot(&helm[G]{Client: c}))) })
	return *c.pilot.Load()
}

func (c *client) tickPilot() {
	if pilot := c.pilot.Load(); pilot != nil {
		(*pilot).Tick()
	}
}

type helm[G any] struct {
	*Client[G]
	// looked is the seat of the last look.
	looked *seat
	search SearchStatus
	seen   SeatStatus
	load   LoadStatus
	runs   RunStatus
}

func (h *helm[G]) Ticker() Ticker             { return h.options.Ticker }
func (h *helm[G]) SeatStatus() SeatStatus     { return h.seen }
func (h *helm[G]) LoadStatus() LoadStatus     { return h.load }
func (h *helm[G]) SearchStatus() SearchStatus { return h.search }
func (h *helm[G]) RunStatus() RunStatus       { return h.runs }

func (h *helm[G]) Look() {
	h.lockCore()
	defer h.unlockCore()
	// A seat that failed is shown once as such, even if the party's is back already.
	if h.looked == nil || h.looked.failure.Reason == "" || h.seen.Failure != nil {
		h.looked = h.seat
	}
	if s := h.looked; s != nil {
		h.seen, h.search, h.load, h.runs = s.seatStatus(), s.searchStatus, s.loadStatus(), s.runStatus()
	} else {
		h.seen, h.search, h.load, h.runs = SeatStatus{}, SearchStatus{}, LoadStatus{}, RunStatus{}
	}
	h.seen.Connectable = h.options.Rooms != nil
}

func (h *helm[G]) Room() Lobby {
	h.lockCore()
	defer h.unlockCore()
	if h.seat == nil || h.seat.released {
		return Lobby{}
	}
	return h.seat.presentLobby()
}

func (h *helm[G]) Search(options SearchOptions) error {
	h.order(func(s *seat) { s.searchStatus.Ended = nil })
	return h.Client.Search(options)
}

func (h *helm[G]) SetLoadout(loadout []byte) {
	loadout = bytes.Clone(loadout)
	h.order(func(s *seat) { s.setLoadout(loadout) })
}

func (h *helm[G]) Publish(note []byte) {
	if len(note) <= lobby.MaxNote {
		note = bytes.Clone(note)
		h.order(asHost(func(host *hostSide) { host.publishNote(note) }))
	}
}

func (h *helm[G]) Ask(note []byte) {
	note = bytes.Clone(note)
	h.order(func(s *seat) {
		if g, ok := s.side.(*guestSide); ok && g.host.linked && len(note) <= lobby.MaxNote {
			g.host.send(lobby.Note{Data: note})
		}
	})
}

func (*helm[G]) sealed() {}

func (h *helm[G]) Receive() (MemberID, []byte) {
	h.lockCore()
	defer h.unlockCore()
	if h.seat == nil || len(h.seat.notes) == 0 {
		return 0, nil
	}
	next := h.seat.notes[0]
	h.seat.notes = h.seat.notes[1:]
	return next.from, next.data
}

func (h *helm[G]) Load()   { h.order(asHost((*hostSide).wantLoad)) }
func (h *helm[G]) Begin()  { h.order(asHost(func(host *hostSide) { host.steering.held = false })) }
func (h *helm[G]) Reopen() { h.order(asHost((*hostSide).abortLoad)) }
