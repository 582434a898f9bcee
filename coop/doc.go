// Package coop is one player's side of an online co-op game.
//
// A [Client] takes a game's [rules.CoopRules] from the lobby to the last step.
// The game's loop gives it the player's controls, reads its events and draws
// its state:
//
//	c, err := coop.NewClient(myRules, coop.Options{Rooms: rooms})
//	c.Host(coop.HostOptions{Name: "Ada"}) // or c.Join(code, ...)
//	for { // each frame
//		for e := range c.Update(coop.Controls{Held: stick}) { ... }
//		c.View(func(f coop.Frame[Game]) { ... })
//	}
//
// A seat is one stay in a room, from [Client.Host] or [Client.Join] until
// [Client.Leave] or a [Failed] event. While it has one, the client ticks every
// 4 ms by itself, so a run goes on when the game's loop does not.
//
// No command blocks, and one that means nothing in the present [Phase] is ignored. Every method is
// safe from any goroutine, an event handler or a view. The game's rules are called one at a time,
// and never during a view. There are two exceptions: a codec's check runs on the goroutine that
// gave the input, and [Client.Debug] may call Copy during a view. The kit has no screens and reads
// no environment.
//
// # Late join
//
// Under [rules.LateJoin] a newcomer passes the same checks as at the start, Admit included. It
// receives a snapshot, catches up, and enters on a step that all agree on.
//
//   - If its key has a slot whose player is away, or whose program has died, it gets that slot
//     back.
//   - It fails with [ReasonLeftOut] if no slot is free, or if the snapshot is over [MaxSnapshot].
//   - If the run ends before it is in, or has ended already, it waits for the rematch. In a
//     matchmade room it is left out.
//   - If a migration undoes its entry and the run ends before it is in again, it gets the ending as
//     a spectator does, and earns nothing.
//
// # Migration
//
// Under [rules.Migration] the server names a new host when the old one says goodbye, or when
// neither the server nor any connected guest hears it. One guest's bad link, the host's lost
// WebSocket or a pause of a second does not cause that. A host that loses its WebSocket and falls
// silent at the same moment counts as killed.
//
// A killed host is replaced within a second, or within two if its run sends few packets. If a
// host's whole program or its network stops, that takes about 2 s. If only its game stops, it loses
// a run after about 3 s and a lobby after 10 s, which [Lobby.Role] shows.
//
// The guests play through the server's relay while their new links open. The new host goes on from
// the furthest of the survivors that link within 3 s, so none of those loses a step. It has the old
// host's settings, bots and seed, and its own [JoinOptions.Admit]. Anyone who links later, the old
// host too, is a guest. If it simulated steps that the others never had, it gets [Resynced], and
// its presses and commands from those steps land again.
//
// # Outages
//
// Under [rules.Rejoin] all players are back in one run after any outage within the grace, whether
// it hit one player's network or a router that they share. Meanwhile:
//
//   - A guest that does not hear its host gets [Reconnecting] after 1.2 s, and keeps trying.
//   - A host that hears neither a guest nor the server stops within 4 s and gets Reconnecting,
//     since the others may have a new host. A host with no guests plays on.
//   - A new host that has just had an outage itself waits up to 10 s for all the others.
//   - Each press and command lands once after the outage. At most 1,024 presses wait at one
//     machine. Past that, a player's further presses of a button count as one.
//
// After the grace and 10 s more, a host goes on alone. A guest fails with [ReasonHostLost] and
// [signal.Unreachable], since its own network may be to blame.
//
// # One run, one result
//
// Each [RunID] has at most one result. The event that ends a run is held back until the server has
// recorded the ending or every other player has it, which takes about a round trip. If the server
// is out of reach and a player is away, all wait with [Reconnecting].
//
// A player who kept its slot and missed the end gets the last steps and the ending event on its
// return, and with a flow its report and reward. It then joins the others, in the lobby or in a
// rematch. A program that comes back with only a [Token] gets [Started] and the ending at once. The
// program before it may have been paid already, so key a reward by the run's id.
//
// Any other player can supply a missed ending, unless that player was healed after the last step.
// Under migration the server can too, after all have left, if the last state packs into 20 KiB and
// the server has not restarted since.
//
// Where the kit cannot prove that a result is the only one, it goes on under a new id as
// [Client.GoOnAlone] does, so that nobody loses a reward. That happens when:
//
//   - The grace runs out for a host, or for a player whose ending is not yet final.
//   - The run has ended without this player, and nobody is left to supply the ending or to host a
//     lobby.
//   - The server restarted while the host was cut off or asleep, and a player has not been heard
//     from since. Only the id changes then, as the run ends.
//
// # When the server restarts
//
// Every client keeps a signed record of its room, in both presets. If signald restarts with the
// same secret, the first member to reconnect restores the room with its code, seats, lock, password
// and listing. Clients reconnect at random times over 2 s, and then try at most 3 s apart.
//
//   - A run on direct links sees nothing. It can relink, take newcomers and migrate again once its
//     members have reconnected.
//   - A link through the relay or signald's TURN pauses, and is then made again. A host with no
//     other guest waits for it. Otherwise a resilient run marks the player away after 10 s. A
//     classic run drops the player after 10 s in either case.
//   - A lobby does not change while the server is away. After 30 s, or under rejoin after the
//     grace, it fails with [ReasonRoom] and [signal.Unreachable].
//   - A program with only a token waits up to 15 s for the server and for another member's record.
//     Then it fails with ReasonRoom, and may try the token again.
//   - A newcomer gets Unreachable or [signal.UnknownCode] until a member is back. If the answer to
//     its join was lost, it tries again for 15 s and gets the same seat.
//   - A player who is kicked or turned away meanwhile gets the host's reason once it is back.
//   - A restored room names no new host for 10 s, so losing the host together with the server costs
//     about 12 s.
//
// The first to reconnect cannot undo a kick or a migration, as long as one member who saw it comes
// back. For a kick, a restarted program with its stored token is enough. If no such member comes
// back, a former member can restore the room as it last knew it, for the 30 minutes that its record
// lasts. It then has the room's code, but none of the players who put it out.
//
// # Slow machines
//
// A tick starts no new step after 8 ms, so catching up never freezes a program. [Waiting.Slow]
// names a player who has not kept pace for a second. A slow host slows everybody evenly. Under
// [rules.CarryOn] a slow guest falls behind, and is dropped once it is 1,024 steps back.
//
// A player is starved, and named as slow too, once its ticker has mostly been 100 ms late for half
// a second. A busy page draws first, and may read its messages seconds later. So a starved host
// drops a guest only for silence, and while it hears any guest it confirms no step beyond the
// newest input that it has read. Peers send fewer packets on a link whose round trip reaches a
// second, so that the queue can drain. A host that sleeps blames no guest, and the wall clock plays
// no part.
package coop
