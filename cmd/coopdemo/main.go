// Coopdemo serves coopkit's demo game to browsers, and plays it with bots.
// docs/reference/coopdemo.md is its manual.
package main

import "github.com/coopkit/coopkit/internal/cli"

const (
	name        = "coopdemo"
	description = "coopkit's demo: a co-op survivors game over WebRTC, for browsers and bots."
)

type commands struct {
	Serve   serveCommand   `cmd:"" default:"withargs" help:"Serve the game to browsers, with an embedded signald. This is the default command, so coopdemo --addr HOST:PORT does it too."`
	Bots    botsCommand    `cmd:"" help:"Have bots play each other in this process, through an embedded signald."`
	Host    hostCommand    `cmd:"" help:"Have one bot host a room, and start when enough players are linked."`
	Join    joinCommand    `cmd:"" help:"Have one bot join a room."`
	Queue   queueCommand   `cmd:"" help:"Have one bot find a match, and play it. Those with the same flags meet."`
	Profile profileCommand `cmd:"" help:"Print the progress that --profile has kept in a folder, as JSON. Flags buy, block, export, import and change the crew."`
	Replay  replayCommand  `cmd:"" help:"Simulate a recording again, and check every hash."`
	Bench   benchCommand   `cmd:"" help:"Measure classic and resilient lockstep on simulated bad links, over real WebRTC."`
	Content contentCommand `cmd:"" help:"Write the built-in content to a folder, to edit and use with --content."`
}

func main() {
	cli.Main(name, description, &commands{})
}
