package fixed_test

import (
	"math/big"
	"regexp"
	"strings"
	"testing"

	"github.com/fxamacker/cbor/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/save"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
)

func TestStringIsShortestAndRoundTrips(t *testing.T) {
	eachPair(func(n, _ fixed.Num) {
		want := strings.TrimSuffix(strings.TrimRight(big.NewRat(int64(n), 1e9).FloatString(9), "0"), ".")
		require.Equal(t, want, n.String())
		back, err := fixed.Parse(want)
		require.NoError(t, err)
		require.Equal(t, n, back)
	})
}

var decimal = regexp.MustCompile(`^-?\d+(\.\d+)?([eE][-+]?(\d+))?$`)

func requireParsesExactly(t require.TestingT, text string) {
	got, err := fixed.Parse(text)
	parts := decimal.FindStringSubmatch(text)
	if parts == nil {
		require.ErrorContains(t, err, "is not a number")
		return
	}
	if len(parts[3]) > 3 {
		return // math/big would take too long
	}
	want, _ := new(big.Rat).SetString(text)
	if want.Mul(want, big.NewRat(1e9, 1)); !want.IsInt() || !want.Num().IsInt64() {
		require.Error(t, err)
		return
	}
	require.NoError(t, err)
	require.EqualValues(t, want.Num().Int64(), got)
}

func TestParseAgreesWithRationals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		requireParsesExactly(t, rapid.StringMatching(`-?[0-9]{1,11}(\.[0-9]{1,10}0{0,20})?([eE][-+]?1?[0-9])?`).Draw(t, "text"))
	})
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{"", "-", "-0", "1.", ".5", "+1", "1e", "1e+-1", "1.2.3", "0x10", "1_0", " 1", "NaN", "12.5E+2", "100e-11"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { requireParsesExactly(t, text) })
}

func TestContentIsReadExactlyOrRefused(t *testing.T) {
	read := func(text string) (fixed.Num, error) {
		set, err := content.FromBytes(map[string][]byte{"bat": []byte(`{"speed": ` + text + `}`)})
		require.NoError(t, err)
		var bat struct{ Speed fixed.Num }
		err = set.Decode("bat", &bat)
		return bat.Speed, err
	}
	for text, want := range map[string]fixed.Num{
		"0.1": one / 10, "0.0000001": 100, "-2.50e1": -25 * one, "999999.999999999": 1e6*one - 1,
		"null": 0, `"9223372036.854775807"`: fixed.Max, `"0e99999999999999999999"`: 0,
	} {
		got, err := read(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for text, want := range map[string]string{
		"0.0000000001": `"1e-10" has more than 9 decimal places`, "1e21": `"1e+21" is out of range`,
		`"9223372036.854775808"`: "out of range", `"1e99999999999999999999"`: "out of range",
		"true": "is not a number", `"` + strings.Repeat("x", 99) + `"`: `x..." is not a number`,
	} {
		_, err := read(text)
		assert.ErrorContains(t, err, "/speed")
		assert.ErrorContains(t, err, want)
	}
}

func TestEveryNumberOutlivesCanonicalJSON(t *testing.T) {
	var written, read []fixed.Num
	eachPair(func(a, b fixed.Num) { written = append(written, a, b/1000*1000) })
	set, err := content.FromValues(map[string]any{"numbers": written})
	require.NoError(t, err)
	require.NoError(t, set.Decode("numbers", &read))
	assert.Equal(t, written, read)
}

func TestAStateSavesReadablyAndPacks(t *testing.T) {
	type state struct {
		Pos  fixed.Vec
		Rand fixed.Rand
	}
	before := state{fixed.Vec{X: 3 * one / 2, Y: fixed.Min}, 7}
	saver, err := save.For[state]()
	require.NoError(t, err)
	saved, err := saver.Save(&before)
	require.NoError(t, err)
	text, err := cbor.Diagnose(saved)
	require.NoError(t, err)
	assert.JSONEq(t, `{"Pos": {"X": "1.5", "Y": "-9223372036.854775808"}, "Rand": 7}`, text)
	after, err := saver.Load(saved)
	require.NoError(t, err)
	assert.Equal(t, before, *after)

	codec := rules.Packed[state]()
	packed, err := codec.Encode(before)
	require.NoError(t, err)
	assert.Len(t, packed, 24)
	assert.Equal(t, before, codec.Read(packed))
}
