// Package lockstep is one peer's part of a run, as a pure state machine. Package coop
// drives it for a game. Use it directly only to bring a transport of your own.
//
// Guests send their input to the host. The host merges one input for each player into a
// confirmed step, and every peer, the host included, simulates only confirmed steps. A
// [Predictor] runs ahead of those for the screen, and rolls back.
//
// A [Session] has no goroutine, clock or socket. Every few milliseconds its driver
//
//  1. gives it the player's controls, through [Session.Input];
//  2. gives it each message that has arrived, by [Session.Receive];
//  3. calls [Session.Tick], which calls the [Game] for each step that is due;
//  4. sends what [Session.Outgoing] returns.
//
// A command that is too large for a packet travels in messages that are [Message.Bulk].
//
// # Catching up
//
// A rejoin, a late join and a new link all take one path. The peer tells the host its
// [Position], and [Host.Admit] returns a [Transfer] of what it lacks. The peer passes that
// to [Session.Apply], or to [Resume] if it has no session, and calls [Session.Follow].
//
// # Migration
//
// When the host is lost, each peer calls [Session.Detach], and the driver names a successor
// and a higher [Term]. The successor's [Recovery] finds the survivor that has come furthest.
// It applies that peer's [Session.Transfer], calls [Session.Lead], and admits the others.
//
// # Saves
//
// [Reopen] begins a new run on a [Snapshot] of an old one, and its guests catch up with that.
package lockstep
