package main

import (
	"testing"
	"time"

	"github.com/coopkit/coopkit/testing/cooptest"
)

func TestTwoPushTheCartHome(t *testing.T) {
	table := cooptest.NewTable(t, cartRules{}, cooptest.TableOptions{
		Conditions: cooptest.Conditions{Delay: 50 * time.Millisecond, Loss: 0.2},
	})
	table.Start()
	for _, player := range table.Players {
		if err := player.Command(uint8(25)); err != nil {
			t.Fatal(err)
		}
	}
	table.Finish() // fails the test on a desync, or any other failure

	if got := table.Players[1].State().Distance; got != 50 {
		t.Errorf("the cart stands at %d", got)
	}
}

func TestSync(t *testing.T) {
	cooptest.SyncTest(t, cartRules{}, cooptest.SyncOptions{})
}
