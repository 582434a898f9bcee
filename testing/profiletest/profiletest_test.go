package profiletest_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/testing/profiletest"
)

func TestTheMemoryStoreKeepsTheContract(t *testing.T) {
	profiletest.CheckDB(t, &profiletest.DB{})
	var db *profiletest.DB
	profiletest.CheckStore(t, profiletest.Subject{
		New: func(*testing.T) profile.Store {
			db = &profiletest.DB{}
			return profiletest.NewStoreOn(db)
		},
		Restart: func(_ *testing.T, store profile.Store) profile.Store {
			store.(*profiletest.Store).Crash()
			return profiletest.NewStoreOn(db)
		},
	})
}

func Example() {
	ctx, store := context.Background(), profiletest.NewStore()
	p, err := profile.Open(ctx, store, profile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	store.SetFaults(profiletest.Always(profiletest.Stall))
	ticket, _ := p.Post("chest/1", profile.Earn("coins", 10))
	durable, _ := p.Settled(ticket)
	fmt.Println(p.Balance("coins"), durable)

	store.SetFaults(nil)
	fmt.Println(p.Wait(ctx, ticket), p.Close())
	// Output:
	// 10 false
	// <nil> <nil>
}
