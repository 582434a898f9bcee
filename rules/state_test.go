package rules_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/rules"
)

type town struct {
	Gold   []int
	Prices *content.Set `coop:"-"`
}

func TestTheDefaultCopySharesNothingAndBinds(t *testing.T) {
	set, err := content.FromValues(map[string]any{"prices": 3})
	require.NoError(t, err)
	state, err := rules.State[town]{Bind: func(g *town, c *content.Set) error {
		g.Prices = c
		return nil
	}}.Resolve(set)
	require.NoError(t, err)

	original, copied := &town{Gold: []int{1}}, &town{Gold: []int{7, 8}}
	state.Copy(copied, original)
	assert.Equal(t, &town{Gold: []int{1}, Prices: set}, copied)
	assert.Equal(t, state.Hash(original), state.Hash(copied), "a skipped field is not hashed")
	copied.Gold[0]++
	assert.Equal(t, 1, original.Gold[0])
	assert.NotEqual(t, state.Hash(original), state.Hash(copied))
}

type secret struct{ level byte }

func TestTheDefaultHashFollowsACustomSave(t *testing.T) {
	state, err := rules.State[secret]{
		Save: func(g *secret) ([]byte, error) { return []byte{g.level}, nil },
		Load: func(data []byte) (*secret, error) { return &secret{data[0]}, nil },
	}.Resolve(nil)
	require.NoError(t, err)
	assert.Equal(t, "d24ec4f1a98c6e5b", state.Hash(&secret{'a'}).String(), "XXH64 of the byte")
	var copied secret
	state.Copy(&copied, &secret{9})
	assert.Equal(t, secret{9}, copied)
}

func TestAStateThatCannotBeKeptIsRefused(t *testing.T) {
	type brain struct{ Think func() }
	_, err := rules.State[brain]{}.Resolve(nil)
	assert.ErrorContains(t, err, "brain.Think is a func")
	_, err = rules.State[*town]{}.Resolve(nil)
	assert.ErrorContains(t, err, "is not a struct")
	_, err = rules.State[town]{Save: func(*town) ([]byte, error) { return nil, nil }}.Resolve(nil)
	assert.ErrorContains(t, err, "both Save and Load")
}
