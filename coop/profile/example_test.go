package profile_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/testing/profiletest"
)

func Example() {
	// A game would call bolt.Open with a folder.
	p, err := profile.Open(context.Background(), profiletest.NewStore(), profile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	run := coop.RunID(42) // from the Started event
	for range 2 {
		_, err = p.Post(profile.RunKey(run), profile.Earn("coins", 30), profile.GainExperience(120), profile.CountRun())
		fmt.Println(p.Balance("coins"), p.Experience(), err)
	}
	_, err = p.Post("shop/boots", profile.Spend("coins", 50), profile.Unlock("boots"))
	fmt.Println(errors.Is(err, profile.ErrInsufficient), p.Unlocked("boots"), p.Close())
	// Output:
	// 30 120 <nil>
	// 30 120 the ledger has that key already
	// true false <nil>
}

type Horse struct {
	Speed int
	Shod  bool
}

var stable = profile.MustRegister[Horse]("stable", nil)

func ExampleSection() {
	p, err := profile.Open(context.Background(), profiletest.NewStore(), profile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := p.Save(stable.Put("Comet", Horse{Speed: 7})); err != nil {
		log.Fatal(err)
	}
	horse, err := stable.Get(p, "Comet")
	fmt.Println(stable.Names(p), horse, err, p.Close())
	// Output: [Comet] {7 false} <nil> <nil>
}
