package content_test

import (
	"io/fs"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
)

type hero struct {
	Name     string
	Health   uint8         `json:"hp"`
	Seed     int64         `json:"seed,omitempty"`
	Cooldown time.Duration `json:"cooldown,omitempty"`
	Spawn    *[2]int       `json:"spawn,omitempty"`
}

func TestFromValuesHashesLikeText(t *testing.T) {
	heroes := []hero{{Name: "<Zoë>", Health: 9, Seed: math.MaxInt64, Cooldown: time.Microsecond}}
	set, err := content.FromValues(map[string]any{"heroes": heroes})
	require.NoError(t, err)
	typed := files{"heroes.json": `[{"hp": 9, "Name": "<Zoë>", "seed": 9223372036854775807, "cooldown": 1e3}]`}
	assert.Equal(t, typed.set(t).Hash(), set.Hash())

	var back []hero
	require.NoError(t, set.Decode("heroes", &back))
	assert.Equal(t, heroes, back)
}

func TestFromValuesRefuses(t *testing.T) {
	cycle := map[string]any{}
	cycle["self"] = cycle
	var deep any
	for range 257 {
		deep = []any{deep}
	}
	for want, value := range map[string]any{
		`a: at "/1": cannot encode float64`:             []float64{1, math.NaN()},
		`a: at "/f": cannot encode func()`:              map[string]any{"f": func() {}},
		`a: at "/0": invalid UTF-8`:                     []string{"\xff"},
		"cycle":                                         cycle,
		"a: arrays and objects nest more than 256 deep": deep,
	} {
		_, err := content.FromValues(map[string]any{"a": value})
		assert.ErrorContains(t, err, want)
	}
}

func TestDecodeIsAsLenientAsEncodingJSON(t *testing.T) {
	var got hero
	require.NoError(t, files{"a": `{"name": "Ada", "hp": 1.0e1, "note": "unknown"}`}.set(t).Decode("a", &got))
	assert.Equal(t, hero{Name: "Ada", Health: 10}, got)
}

func TestDecodeNamesThePlace(t *testing.T) {
	for text, want := range map[string]string{
		`{}`:                          `cannot decode an object into []content_test.hero`,
		`[{}, {"hp": "full"}]`:        `at "/1/hp": cannot decode a string into uint8`,
		`[{"hp": 256}]`:               `at "/0/hp": cannot decode 256 into uint8: value out of range`,
		`[{"hp": 1.5}]`:               `at "/0/hp": cannot decode 1.5 into uint8`,
		`[{"spawn": [1, 2, 3]}]`:      `at "/0/spawn": cannot decode an array into [2]int`,
		`[{"Name": "a", "name": ""}]`: `at "/0/name": duplicate`,
	} {
		err := files{"heroes.json": text}.set(t).Decode("heroes", new([]hero))
		assert.ErrorContains(t, err, "heroes.json: "+want)
	}
}

func TestDecodeMisuse(t *testing.T) {
	set := files{"a": "1"}.set(t)
	err := set.Decode("b", new(int))
	assert.ErrorIs(t, err, fs.ErrNotExist)
	assert.ErrorContains(t, err, "b: ")
	assert.ErrorContains(t, set.Decode("a", 0), "pointer")
	assert.ErrorContains(t, set.Decode("a", nil), "pointer")
}
