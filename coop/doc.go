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
// Every method is safe from any goroutine, an event handler or a view. The
// game's rules are called one at a time, and never during a view; only
// [Client.Debug] copies the state then. The kit has no screens and reads no
// environment.
package coop
