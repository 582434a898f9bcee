package flow

import "cmp"

// reasons put the events in English. Those that only answer a fault take its words.
var reasons = map[Event]string{
	EventReady: "the game has started up", EventQuit: "the player quit", EventRecover: "the player went back to the menu",
	EventParty: "a party was opened", EventPlay: "the lobby was opened", EventDisband: "the party was disbanded",
	EventBack: "the player left the party", EventLeave: "the player left the lobby", EventToMenu: "the player left the report",
	EventSearch: "a match was asked for", EventCancel: "the search was cancelled", EventFound: "a match was found",
	EventLoaded: "the match has loaded", EventAbort: "the start was called off", EventGo: "the countdown is over",
	EventAbandon: "the player abandoned the match", EventFinished: "the match has ended", EventReport: "the report is due",
	EventToLobby: "the report was closed", EventRematch: "a rematch was called",
	EventDropped: "the room was lost", EventHostLost: "the host was lost", EventMigrateFailed: "no new host took over",
	EventResumeLive: "a new host goes on with the match", EventResumePostMatch: "a new host has the match's end",
	EventResumeLoading: "a new host loads the match again", EventResumeLobby: "a new host has the lobby",
}

// reason says why the machine moves by an event.
func (m *machine) reason(e Event) string {
	if e != "" && m.answers == e && m.fault != nil {
		return cmp.Or(m.fault.Detail, m.fault.Headline)
	}
	return cmp.Or(reasons[e], "the room has moved on")
}
