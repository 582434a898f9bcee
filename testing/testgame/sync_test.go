package testgame_test

import (
	"testing"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

func TestTheGameStaysInSync(t *testing.T) {
	cooptest.SyncTest(t, testgame.Rules{}, cooptest.SyncOptions{Steps: 150, Seeds: 3})
	cooptest.SyncTest(t, testgame.Rules{Netcode: rules.Resilient}, cooptest.SyncOptions{Steps: 150, Seeds: 3})
}
