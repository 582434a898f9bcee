package rules_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules"
)

func TestTheZeroSpecIsClassic(t *testing.T) {
	s, err := rules.Spec{Name: "g"}.Resolve()
	require.NoError(t, err)
	assert.Equal(t, []int{2, 4, 60, 4, 60}, []int{s.MinPlayers, s.MaxPlayers, s.StepRate, s.InputDelay, s.HashInterval})
	_, err = s.Held.Append(nil, 1)
	assert.EqualError(t, err, "the game's Spec names no Held codec")

	again, err := s.Resolve()
	require.NoError(t, err)
	assert.Equal(t, s, again)
}

func TestOnePlayerLimitMovesTheOthersDefault(t *testing.T) {
	s, err := rules.Spec{Name: "g", MaxPlayers: 1}.Resolve()
	require.NoError(t, err)
	assert.Equal(t, 1, s.MinPlayers)
	s, err = rules.Spec{Name: "g", MinPlayers: 6}.Resolve()
	require.NoError(t, err)
	assert.Equal(t, 6, s.MaxPlayers)
}

func TestABadSpecNamesItsField(t *testing.T) {
	type loose struct{ X int }
	type text struct{ S string }
	type hidden struct{ P *int }
	for want, s := range map[string]rules.Spec{
		"Spec.Name is empty":                    {},
		"Spec.Version must be":                  {Name: "g", Version: strings.Repeat("v", 65)},
		"Spec.MaxPlayers is 17":                 {Name: "g", MaxPlayers: 17},
		"Spec.MinPlayers is 3":                  {Name: "g", MinPlayers: 3, MaxPlayers: 2},
		"CarryOn without AdaptiveDelay":         {Name: "g", Netcode: rules.CarryOn},
		"unknown parts: prediction with 0x80":   {Name: "g", Netcode: rules.Prediction | 0x80},
		"Spec.StepRate is -1":                   {Name: "g", StepRate: -1},
		"Spec.InputDelay is 121":                {Name: "g", InputDelay: 121},
		"Spec.HashInterval is -5":               {Name: "g", HashInterval: -5},
		"Spec.Held: rules_test.loose.X is of":   {Name: "g", Held: rules.Packed[loose]()},
		"which has no fixed size":               {Name: "g", Held: rules.Packed[text]()},
		"nothing to pack":                       {Name: "g", Held: rules.Packed[struct{}]()},
		"Spec.Answer: hidden.P is a pointer":    {Name: "g", Answer: rules.CBOR[hidden](8)},
		"Spec.Command: the largest size is 0":   {Name: "g", Command: rules.CBOR[text](0)},
		"Spec.Command: the codec was made by n": {Name: "g", Command: rules.Codec[text]{}},
	} {
		_, err := s.Resolve()
		assert.ErrorContains(t, err, want)
	}
}
