// Coopdemo plays coopkit's demo game with bots. docs/coopdemo.md is its manual.
package main

import "github.com/coopkit/coopkit/internal/cli"

const (
	name        = "coopdemo"
	description = "coopkit's demo: a co-op survivors game, played by bots over WebRTC."
)

type commands struct {
	Bots    botsCommand    `cmd:"" help:"Have bots play each other in this process, through an embedded signald."`
	Host    hostCommand    `cmd:"" help:"Have one bot host a room, and start when enough players are linked."`
	Join    joinCommand    `cmd:"" help:"Have one bot join a room."`
	Content contentCommand `cmd:"" help:"Write the built-in content to a folder, to edit and use with --content."`
}

func main() {
	cli.Main(name, description, &commands{})
}
