// Package flow is the journey around a match, from the menu through party, matchmaking,
// loading and the match to the report. It draws nothing: a game's screens read its
// [Snapshot] and send it requests.
//
// [Install] puts a flow on a client. The game goes on calling the client's Update and
// View, and ranges over [Flow.News] beside them. The host's flow decides, and its
// guests' flows adopt what it publishes. Playing alone is the same with an offline host.
//
// The flow opens, starts and leaves rooms. It never touches a round or the simulation's clock.
//
// # Rooms and searches
//
// From the menu, play and party open a room with [Setup.Room] and [Setup.Bots]. If the server
// cannot be reached, the player gets a [Fault] and an offline room. A party request or a search
// among strangers tries the server again.
//
// The host starts a match with search, once the snapshot's Room.CanStart holds. With no
// [Setup.Search], or offline, the search finds the player's own room at once, and is unfillable if
// that has fewer than the spec's MinPlayers. Otherwise the party queues as in [coop.Client.Search].
// The flow sets the playlist's ManualStart, so it meets only parties that set that too.
//
// After a match among strangers, toLobby brings each player back to its own party, and rematch
// plays again with the same strangers. A player who is already back in its party, having quit or
// lost the match's host, has its rematch with the party alone. A search or a load waits for party
// members who are still in the last match's room, even on its report.
//
// The run is made on go. In preMatch the client's View gives the world as New will make it, with
// [coop.Frame.Preview] set. A resumed save has no preview. Under late join, a player who comes
// during the countdown does not hold up the start.
//
// # Hosts and guests
//
// The host publishes each state with a sequence number that rises, across a migration too. A guest
// adopts any state whose number it has not passed, once its own client has come that far. So a late
// joiner is in loading until it plays, and nobody enters postMatch before its own run has ended.
//
// What a guest's request does depends on the event:
//
//   - With ready, back, leave or toMenu, the guest leaves alone.
//   - With cancel, abort or abandon, it sits out, follows the table and waits in its party's lobby.
//     From a match among strangers it returns to its party.
//   - With one in the host's [Options.GuestsMay], the host follows it for the whole room. For
//     cancel and abort this takes precedence.
//   - With any other, the host gets a [Notice], at most one a second, and nobody moves.
//
// A host's cancel or abort brings the whole room to the lobby, and so does a load that fails on the
// host. Its disband sends everybody to the menu, except members who are still in a match: they keep
// the party.
//
// When a host leaves or abandons, its guests migrate if the game has migration, and are dropped if
// not. Those in afterAction keep their report in either case. After a migration, live and postMatch
// resume in place, and loading and preMatch resume in loading. Party, lobby and matchmaking resume
// in the lobby, which ends a search. A match that never reached the survivors is loaded again.
//
// After [coop.Client.GoOnAlone] the flow stays in live, and pays under the new run id. After the
// report the player is its own offline host.
//
// # Faults
//
// These lead to [StateFault]: a start that fails, content that does not load, bad input, and a
// panic in the rules, the progression or the loadout. A lost seat or a desync raises dropped. The
// [Fault] carries the client's Failed event, since the flow may take a new seat before the game has
// read that.
//
// # Following the game's own calls
//
// A flow that is installed on a client with a seat announces the states up to where the client
// stands, and starts nothing. In the same way it follows the game's own Host, Join, Search, Start,
// Rematch and Leave, and a host that has no flow. With [Options.Passive] that is all it does: it
// still reports, but takes no request that would touch a seat.
package flow
