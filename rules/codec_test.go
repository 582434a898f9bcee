package rules_test

import (
	"encoding/binary"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/coopkit/coopkit/internal/seeded"
	"github.com/coopkit/coopkit/rules"
)

type pad struct {
	Fire   bool
	Aim    float32
	Sticks [2]struct {
		X int8
		Y int16
	}
	Clock uint64
	Zoom  float64
}

type order struct {
	Verb  string
	Units []uint16
}

var (
	padCodec   = rules.Packed[pad]()
	orderCodec = rules.CBOR[order](64)
)

func TestPackedIsLittleEndianWithoutPadding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := rapid.Make[pad]().Draw(t, "pad")
		want, err := binary.Append(nil, binary.LittleEndian, v)
		require.NoError(t, err)
		got, err := padCodec.Encode(v)
		require.NoError(t, err)
		require.Equal(t, want, got)
		require.Equal(t, v, padCodec.Read(got))
	})
}

func TestPackedDoesNotAllocate(t *testing.T) {
	codec := padCodec.WithCheck(func(pad) error { return nil })
	buffer, v := make([]byte, 0, 64), &pad{Fire: true}
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		data, _ := codec.Append(buffer, v)
		*v = codec.Read(data)
	}))
}

func TestCBORValuesFitOrAreRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := rapid.Make[order]().Draw(t, "order")
		data, err := orderCodec.Encode(v)
		if err != nil {
			require.ErrorContains(t, err, "its codec allows 64")
			return
		}
		require.LessOrEqual(t, len(data), 64)
		require.Equal(t, v, orderCodec.Read(data))
	})
}

func TestTheSenderGetsTheError(t *testing.T) {
	errRude := errors.New("rude")
	polite := orderCodec.WithCheck(func(o order) error {
		if o.Verb == "shout" {
			return errRude
		}
		return nil
	})
	kept, err := polite.Append([]byte("kept"), order{Verb: "shout"})
	assert.ErrorIs(t, err, errRude)
	assert.Equal(t, "kept", string(kept))
	_, err = polite.WithCheck(func(order) error { return nil }).Encode(order{Verb: "shout"})
	assert.ErrorIs(t, err, errRude, "checks add up")

	_, err = polite.Encode(order{Verb: strings.Repeat("o", 64)})
	assert.ErrorContains(t, err, "its codec allows 64")
	_, err = polite.Append(nil, pad{})
	assert.EqualError(t, err, "the value is of type rules_test.pad, and its codec takes rules_test.order")
	_, err = polite.Append(nil, (*order)(nil))
	assert.Error(t, err)
	_, err = padCodec.Encode(pad{Zoom: math.Inf(1)})
	assert.ErrorContains(t, err, "infinite")
}

func TestValidateRefusesJunk(t *testing.T) {
	notBool := make([]byte, padCodec.MaxSize())
	notBool[0] = 2
	assert.ErrorContains(t, padCodec.Validate(notBool), "neither 0 nor 1")
	assert.ErrorContains(t, padCodec.Validate([]byte{1}), "needs 27")
	assert.Error(t, orderCodec.Validate([]byte{0x9a, 0x7f, 0xff, 0xff, 0xff}), "an array that claims to be huge")
	assert.Error(t, orderCodec.Validate([]byte{0xa0, 0}), "bytes after the value")
}

func TestNoInputReadsAsZero(t *testing.T) {
	assert.Zero(t, padCodec.Read(nil))
	assert.Zero(t, orderCodec.Read(nil))
}

func FuzzCodecs(f *testing.F) {
	f.Add(make([]byte, padCodec.MaxSize()))
	seed, err := orderCodec.Encode(order{"go", []uint16{1, 2}})
	require.NoError(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		if padCodec.Validate(data) == nil {
			again, err := padCodec.Encode(padCodec.Read(data))
			require.NoError(t, err)
			require.Equal(t, data, again)
		}
		if orderCodec.Validate(data) != nil && len(data) <= orderCodec.MaxSize() {
			require.Zero(t, orderCodec.Read(data))
		}
	})
}
