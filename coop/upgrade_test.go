package coop_test

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
)

// These are the two versions of the game in docs/saves.md.
type (
	farm1 struct{ Day, Silver int32 }
	farm2 struct {
		Day, Gold int32
		crops     []string `coop:"-"`
	}

	farm1Rules struct{ rules.Defaults[farm1] }
	farm2Rules struct{ rules.Defaults[farm2] }
)

func (farm1Rules) Spec() rules.Spec                                     { return rules.Spec{Name: "farm", Version: "1", MinPlayers: 1} }
func (farm1Rules) New(rules.Setup, *rules.Events) (*farm1, error)       { return &farm1{Silver: 500}, nil }
func (farm1Rules) Step(f *farm1, _ rules.PlayerInputs, _ *rules.Events) { f.Day++ }

func (farm2Rules) Spec() rules.Spec                                     { return rules.Spec{Name: "farm", Version: "2"} }
func (farm2Rules) New(rules.Setup, *rules.Events) (*farm2, error)       { return &farm2{}, nil }
func (farm2Rules) Step(f *farm2, _ rules.PlayerInputs, _ *rules.Events) { f.Day++ }

func (farm2Rules) State() rules.State[farm2] {
	return rules.State[farm2]{Upgrade: upgradeFarm, Bind: func(f *farm2, c *content.Set) error {
		f.crops = c.Names()
		return nil
	}}
}

func upgradeFarm(old rules.Outdated) (*farm2, error) {
	farm, err := rules.ReadAs[farm2](old)
	if err != nil || old.Version == "2" {
		return farm, err
	}
	if old.Version != "1" {
		return nil, fmt.Errorf("it is from a later version, %s", old.Version)
	}
	before, err := rules.ReadAs[struct{ Silver int32 }](old)
	if err != nil {
		return nil, err
	}
	farm.Gold = before.Silver / 100
	return farm, nil
}

func TestASaveOfVersion1LoadsInVersion2(t *testing.T) {
	crop := func(name string) coop.Options {
		return coop.Options{Content: coop.ContentFS(fstest.MapFS{name + ".json": {Data: []byte("{}")}})}
	}
	old := emptyTable(t, farm1Rules{})
	open(old, old.Add(farm1Rules{}, crop("wheat")), coop.HostOptions{})
	old.Start()
	old.Play(100)
	var d drawer
	old.Players[0].Save(&d)

	tb := emptyTable(t, farm2Rules{})
	open(tb, tb.Add(farm2Rules{}, crop("rice")), coop.HostOptions{Resume: d.newest(t)})
	guest := tb.Add(farm2Rules{}, crop("rice"))
	guest.Join(string(tb.Code), coop.JoinOptions{})
	tb.Until("it is linked", func() bool { return len(guest.Lobby().Saved) > 0 })
	tb.Start()
	tb.Play(300)
	for _, p := range tb.Players {
		require.Empty(t, p.Failed().Reason)
		assert.Equal(t, &farm2{Day: int32(p.Debug().Step), Gold: 5, crops: []string{"rice"}}, p.State())
	}
}
