// Command server keeps a colony up while its players come and go. It logs the room's code,
// which stays the same: invite players with ?join=CODE on the game's page.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/dedicated"
	"github.com/coopkit/coopkit/coop/rtc"
	"github.com/coopkit/coopkit/examples/colony/world"
)

func main() {
	server := flag.String("signal", "http://127.0.0.1:8080", "the game's page, or its signald")
	folder := flag.String("saves", "saves", "the folder for the world")
	flag.Parse()
	rooms, err := rtc.New(rtc.Options{Server: *server})
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = dedicated.Serve(ctx, world.Rules{}, dedicated.Options[world.World]{Folder: *folder, Client: coop.Options{Rooms: rooms}})
	stop()
	if err != nil {
		log.Fatal(err)
	}
}
