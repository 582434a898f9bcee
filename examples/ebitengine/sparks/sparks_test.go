package sparks_test

import (
	"testing"

	"github.com/coopkit/coopkit/examples/ebitengine/sparks"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
)

func TestTheRopeCatchesWhatTouchesIt(t *testing.T) {
	for spark, want := range map[sparks.Spark]int32{
		{At: sparks.Point{X: 150, Y: 150}}:            1,
		{At: sparks.Point{X: 150, Y: 150}, Red: true}: -3,
		{At: sparks.Point{X: 150, Y: 130}}:            0,
		{At: sparks.Point{X: 220, Y: 220}}:            0,
	} {
		g := &sparks.Game{
			Players: []sparks.Player{{At: sparks.Point{X: 100, Y: 100}}, {At: sparks.Point{X: 200, Y: 200}}},
			Sparks:  []sparks.Spark{spark},
		}
		sparks.Rules{}.Step(g, rules.PlayerInputs{Inputs: make([]rules.Input, 2)}, nil)
		if g.Score != want {
			t.Errorf("%+v scored %d, not %d", spark, g.Score, want)
		}
	}
}

func TestSync(t *testing.T) {
	cooptest.SyncTest(t, sparks.Rules{}, cooptest.SyncOptions{Steps: 300, Seeds: 2})
}
