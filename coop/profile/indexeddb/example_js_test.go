package indexeddb_test

import (
	"context"
	"fmt"
	"log"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/indexeddb"
)

func Example() {
	for range 2 {
		p, err := indexeddb.Open(context.Background(), "my game", profile.Options{})
		if err != nil {
			log.Fatal(err)
		}
		_, err = p.Post("welcome", profile.Earn("coins", 100))
		fmt.Println(p.Balance("coins"), err)
		if err := p.Close(); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// 100 <nil>
	// 100 the ledger has that key already
}
