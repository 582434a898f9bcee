package natsbus_test

import (
	"context"
	"log"
	"net/http"
	"os"

	"github.com/coopkit/coopkit/signal/server"
	"github.com/coopkit/coopkit/signal/server/natsbus"
)

// Every copy of this program serves every room.
func Example() {
	ctx := context.Background()
	bus, err := natsbus.Connect(ctx, natsbus.Options{URL: "nats://127.0.0.1:4222"})
	if err != nil {
		log.Print(err)
		return
	}
	defer bus.Close()
	rooms, err := server.New(server.Options{Secret: []byte(os.Getenv("ROOMS_SECRET")), Cluster: bus})
	if err != nil {
		log.Print(err)
		return
	}
	log.Print(http.ListenAndServe("127.0.0.1:8080", rooms), rooms.Shutdown(ctx))
}
