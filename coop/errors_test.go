package coop_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/testing/testgame"
)

var errOwn = errors.New("the game's own")

type failingNew struct{ testgame.Rules }

func (failingNew) New(rules.Setup, *rules.Events) (*game, error) { return nil, errOwn }

func TestAFailureWrapsTheErrorBehindIt(t *testing.T) {
	loader := func(context.Context) (*content.Set, error) { return nil, errOwn }
	for name, c := range map[string]struct {
		rules   rules.CoopRules[game]
		content coop.ContentLoader
		reason  coop.Reason
	}{
		"the loader": {testgame.Rules{}, loader, coop.ReasonContent},
		"New":        {failingNew{}, nil, coop.ReasonContent},
		"a check":    {refusing, nil, coop.ReasonBadInput},
		"a panic": {variant{before: func(method string) {
			if method == "Step" {
				panic(errOwn)
			}
		}}, nil, coop.ReasonBug},
	} {
		t.Run(name, func(t *testing.T) {
			tb := lobbyOf(t, 1, testgame.Rules{})
			p := tb.Add(c.rules, coop.Options{Content: c.content})
			p.Held = testgame.Held{Walk: 1}
			p.Host(coop.HostOptions{Offline: true})
			tb.Until("it has failed", func() bool { p.Start(); return p.Failed().Reason != "" })
			assert.Equal(t, c.reason, p.Failed().Reason)
			assert.ErrorIs(t, p.Failed().Err, errOwn)
		})
	}

	tb := lobbyOf(t, 1, testgame.Rules{})
	p := tb.Add(testgame.Rules{}, coop.Options{})
	p.Join("ABCDEF", coop.JoinOptions{})
	refusal, ok := errors.AsType[*signal.Error](fails(t, tb, p, coop.ReasonRoom).Err)
	require.True(t, ok)
	assert.Equal(t, signal.UnknownCode, refusal.Cause)
}

func refuse[T any](T) error { return errOwn }

var refusing = variant{spec: func(s *rules.Spec) {
	s.Held = testgame.HeldCodec.WithCheck(refuse)
	s.Answer = testgame.AnswerCodec.WithCheck(refuse)
	s.Command = testgame.CommandCodec.WithCheck(refuse)
}}

func TestARefusedInputWrapsTheErrorOfItsCheck(t *testing.T) {
	c, err := coop.NewClient(refusing, coop.Options{})
	require.NoError(t, err)
	assert.ErrorIs(t, c.Answer(testgame.Answer{}), errOwn)
	assert.ErrorIs(t, c.Command(testgame.Command{}), errOwn)
}
