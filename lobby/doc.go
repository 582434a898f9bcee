// Package lobby is what comes before a run and between runs, as pure state machines: the
// roster, admission, loading, the plan, the start and the rematch. Package coop drives it for
// a game. Use it directly only to bring a transport of your own.
//
// A [Player] is one member's standing in a room. For each term it is a [Host] or a [Guest].
// Neither has a goroutine, clock or socket. Its driver gives it the messages that have
// arrived, ticks it every few milliseconds, and after each call acts on every [Output].
//
// A guest gets into a run in five messages:
//
//	guest                          host
//	Hello      ------------------> checks the key by a Challenge and a Proof, and asks Admit
//	           <------------------ Status, on each change, until the host starts
//	Progress   ------------------> only in a game that loads its matches
//	           <------------------ Plan, which gives each player a slot
//	Verdict    ------------------> once all have answered, step 0 may be confirmed
//
// The examples show all that a plain lobby needs. The rest is for matches that load, for keys,
// and for games that players can rejoin or take over.
package lobby
