package flow

import "slices"

//go:generate go test -run TestGeneratedFilesAreFresh -update

// State is where a player stands on the journey.
type State string

// The states. The last three are the recovery states.
const (
	StateBoot        State = "boot"
	StateMainMenu    State = "mainMenu"
	StateParty       State = "party"
	StateLobby       State = "lobby"
	StateMatchmaking State = "matchmaking"
	StateLoading     State = "loading"
	StatePreMatch    State = "preMatch"
	StateLive        State = "live"
	StatePostMatch   State = "postMatch"
	StateAfterAction State = "afterAction"
	StateMigrating   State = "migrating"
	StateFault       State = "fault"
	StateShutdown    State = "shutdown"
)

// Event leads from one state to another.
type Event string

// The events that a screen can request.
const (
	EventReady   Event = "ready"
	EventParty   Event = "party"
	EventPlay    Event = "play"
	EventQuit    Event = "quit"
	EventDisband Event = "disband"
	EventBack    Event = "back"
	EventSearch  Event = "search"
	EventLeave   Event = "leave"
	EventCancel  Event = "cancel"
	EventAbort   Event = "abort"
	EventGo      Event = "go"
	EventAbandon Event = "abandon"
	EventReport  Event = "report"
	EventToLobby Event = "toLobby"
	EventToMenu  Event = "toMenu"
	EventRematch Event = "rematch"
	EventRecover Event = "recover"
)

// The events that only the flow raises, from what its services say.
const (
	EventFound           Event = "found"
	EventTimeout         Event = "timeout"
	EventUnfillable      Event = "unfillable"
	EventDropped         Event = "dropped"
	EventLoaded          Event = "loaded"
	EventLoadFailed      Event = "loadFailed"
	EventFinished        Event = "finished"
	EventResumeLive      Event = "resumeLive"
	EventResumePostMatch Event = "resumePostMatch"
	EventResumeLoading   Event = "resumeLoading"
	EventResumeLobby     Event = "resumeLobby"
	EventMigrateFailed   Event = "migrateFailed"
	EventFail            Event = "fail"
	EventHostLost        Event = "hostLost"
)

type trait uint8

const (
	inMatch trait = 1 << iota
	needsNetwork
	simulates
	// needsRoom gets an offline room if the player has no other.
	needsRoom
	// hosted can have a remote host.
	hosted
	recovery
	// final has no fail.
	final
)

// source is who raises an event.
type source uint8

const (
	// byFlow cannot be requested.
	byFlow source = iota
	// byHost is a request that moves the whole room.
	byHost
	// byAnyone is a request that a guest can always make, by giving up its seat.
	byAnyone
)

type edge struct {
	event Event
	to    State
	by    source
}

type row struct {
	state         State
	label, screen string
	traits        trait
	// resume is the event out of migrating, for a state that has hostLost. A report outlasts its host.
	resume Event
	edges  []edge
}

// table has every state and transition. The handles and the manual's diagram are made from it.
var table = []row{
	{StateBoot, "Starting", "splash", 0, "", []edge{
		{EventReady, StateMainMenu, byAnyone},
	}},
	{StateMainMenu, "Main menu", "menu", 0, "", []edge{
		{EventParty, StateParty, byAnyone}, {EventPlay, StateLobby, byAnyone}, {EventQuit, StateShutdown, byAnyone},
	}},
	{StateParty, "Party", "party", needsRoom | hosted | needsNetwork, EventResumeLobby, []edge{
		{EventPlay, StateLobby, byHost}, {EventDisband, StateMainMenu, byHost}, {EventBack, StateMainMenu, byAnyone},
	}},
	{StateLobby, "Lobby", "lobby", needsRoom | hosted | needsNetwork, EventResumeLobby, []edge{
		{EventSearch, StateMatchmaking, byHost}, {EventParty, StateParty, byHost}, {EventLeave, StateMainMenu, byAnyone},
	}},
	{StateMatchmaking, "Finding a match", "search", needsRoom | hosted | needsNetwork, EventResumeLobby, []edge{
		{EventFound, StateLoading, byFlow}, {EventCancel, StateLobby, byAnyone},
		{EventTimeout, StateLobby, byFlow}, {EventUnfillable, StateLobby, byFlow}, {EventDropped, StateLobby, byFlow},
	}},
	{StateLoading, "Loading", "loading", needsRoom | hosted | needsNetwork | inMatch, EventResumeLoading, []edge{
		{EventLoaded, StatePreMatch, byFlow},
		{EventLoadFailed, StateLobby, byFlow}, {EventAbort, StateLobby, byAnyone}, {EventDropped, StateLobby, byFlow},
	}},
	{StatePreMatch, "Get ready", "countdown", hosted | needsNetwork | inMatch, EventResumeLoading, []edge{
		{EventGo, StateLive, byHost}, {EventAbort, StateLobby, byAnyone}, {EventDropped, StateLobby, byFlow},
	}},
	{StateLive, "Playing", "match", hosted | needsNetwork | inMatch | simulates, EventResumeLive, []edge{
		{EventFinished, StatePostMatch, byFlow}, {EventAbandon, StateAfterAction, byAnyone}, {EventDropped, StateAfterAction, byFlow},
	}},
	{StatePostMatch, "Match over", "match", hosted | needsNetwork | inMatch, EventResumePostMatch, []edge{
		{EventReport, StateAfterAction, byHost}, {EventDropped, StateAfterAction, byFlow},
	}},
	{StateAfterAction, "Report", "report", hosted, "", []edge{
		{EventToLobby, StateLobby, byHost}, {EventToMenu, StateMainMenu, byAnyone}, {EventRematch, StateLoading, byHost},
	}},
	{StateMigrating, "Changing host", "migrating", recovery | needsNetwork, "", []edge{
		{EventResumeLive, StateLive, byFlow}, {EventResumePostMatch, StatePostMatch, byFlow}, {EventResumeLoading, StateLoading, byFlow},
		{EventResumeLobby, StateLobby, byFlow}, {EventMigrateFailed, StateLobby, byFlow},
	}},
	{StateFault, "Something went wrong", "fault", recovery | final, "", []edge{
		{EventRecover, StateMainMenu, byAnyone}, {EventQuit, StateShutdown, byAnyone},
	}},
	{StateShutdown, "Shut down", "none", recovery | final, "", nil},
}

// States returns every state, in the table's order.
func States() []State {
	states := make([]State, len(table))
	for i, r := range table {
		states[i] = r.state
	}
	return states
}

// row is final and empty for a state that the table lacks.
func (s State) row() row {
	for _, r := range table {
		if r.state == s {
			return r
		}
	}
	return row{traits: final}
}

func (s State) is(states ...State) bool { return slices.Contains(states, s) }

func (s State) has(t trait) bool { return s.row().traits&t != 0 }

func (s State) edges() []edge {
	edges := slices.Clip(s.row().edges)
	if s.row().resume != "" {
		edges = append(edges, edge{EventHostLost, StateMigrating, byFlow})
	}
	if !s.has(final) {
		edges = append(edges, edge{EventFail, StateFault, byFlow})
	}
	return edges
}

func (s State) edge(e Event) (edge, bool) {
	for _, out := range s.edges() {
		if out.event == e {
			return out, true
		}
	}
	return edge{}, false
}

// Label is the state's name for a player, in English.
func (s State) Label() string { return s.row().label }

// Screen names what to draw in the state.
func (s State) Screen() string { return s.row().screen }

// InMatch reports whether the state is inside a match, from its load to its end.
func (s State) InMatch() bool { return s.has(inMatch) }

// NeedsNetwork reports whether the state, when played online, cannot go on without it.
func (s State) NeedsNetwork() bool { return s.has(needsNetwork) }

// Simulates reports whether steps are simulated in the state.
func (s State) Simulates() bool { return s.has(simulates) }

// Recovery reports whether the state is off the ordinary journey.
func (s State) Recovery() bool { return s.has(recovery) }

// Events returns all that lead out of the state, whoever raises them.
func (s State) Events() (events []Event) {
	for _, out := range s.edges() {
		events = append(events, out.event)
	}
	return events
}

// Next returns where an event leads, and whether it is legal in the state.
func (s State) Next(e Event) (State, bool) {
	out, ok := s.edge(e)
	return out.to, ok
}

// Route returns the shortest legal path between two states, and whether there is one.
// It may begin or end in a recovery state, but never passes through one.
func Route(from, to State) ([]Event, bool) {
	type path struct {
		end    State
		events []Event
	}
	paths, seen := []path{{end: from}}, []State{from}
	for i := 0; i < len(paths) && from.Label() != ""; i++ {
		p := paths[i]
		if p.end == to {
			return p.events, true
		}
		if i > 0 && p.end.Recovery() {
			continue
		}
		for _, out := range p.end.edges() {
			if !slices.Contains(seen, out.to) {
				seen = append(seen, out.to)
				paths = append(paths, path{out.to, append(slices.Clip(p.events), out.event)})
			}
		}
	}
	return nil, false
}
