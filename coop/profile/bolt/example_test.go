//go:build !js

package bolt_test

import (
	"fmt"
	"log"
	"os"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/bolt"
)

func Example() {
	dir, err := os.MkdirTemp("", "profile")
	if err != nil {
		log.Fatal(err)
	}
	for range 2 {
		p, err := bolt.Open(dir, profile.Options{})
		if err != nil {
			log.Fatal(err)
		}
		_, err = p.Post("welcome", profile.Earn("coins", 100), profile.GainExperience(5))
		fmt.Println(p.Balance("coins"), p.Experience(), err)
		if err := p.Close(); err != nil {
			log.Fatal(err)
		}
	}
	_ = os.RemoveAll(dir)
	// Output:
	// 100 5 <nil>
	// 100 5 the ledger has that key already
}
