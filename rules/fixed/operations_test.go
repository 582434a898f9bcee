package fixed_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/rules/fixed"
)

type (
	num = fixed.Num
	vec = fixed.Vec
)

func mix(v vec) num { return 31*v.X + v.Y }

// A digest stands for an operation's results. Saved games and replays depend on
// each of them, so none may ever change.
var operations = []struct {
	name   string
	do     func(a, b num) num
	digest uint64
}{
	{"Mul", num.Mul, 0x03c3f439ea1f031a},
	{"Div", num.Div, 0xa2cfdc7920d2e6c9},
	{"Sqrt", func(a, _ num) num { return a.Sqrt() }, 0x95f2dbee1417e6a9},
	{"Sin", func(a, _ num) num { return fixed.Sin(a) }, 0xb691475577fb4ec8},
	{"Cos", func(a, _ num) num { return fixed.Cos(a) }, 0x927fe76534fb556a},
	{"Atan2", fixed.Atan2, 0xfc1965510ae558ec},
	{"Dot", func(a, b num) num { return vec{X: a, Y: b}.Dot(vec{X: b, Y: b}) }, 0x1d449b936ca61e4d},
	{"Len", func(a, b num) num { return vec{X: a, Y: b}.Len() }, 0x64eb51fc0296caf2},
	{"Resize", func(a, b num) num { return mix(vec{X: a, Y: b}.Resize(b)) }, 0xa0c6ac06c673031c},
	{"Rotate", func(a, b num) num { return mix(vec{X: a, Y: b}.Rotate(b)) }, 0x1fcbda5dd03a3e69},
	{"Below", func(a, b num) num { return num(new(fixed.Rand(a)).Below(int(int32(b)))) }, 0x548818108f07dc08},
	{"Between", func(a, b num) num { return num(new(fixed.Rand(a)).Between(int32(a), int32(b))) }, 0xba146fc8be88226d},
	{"Uniform", func(a, b num) num { return new(fixed.Rand(a)).Uniform(a, b) }, 0xccecbbed873f3343},
}

func TestResultsNeverChange(t *testing.T) {
	for _, op := range operations {
		var digest uint64
		eachPair(func(a, b num) { digest = (digest ^ uint64(op.do(a, b))) * 0x100000001b3 })
		assert.Equal(t, op.digest, digest, op.name)
	}
	// These are SplitMix64's for the seed 0, in any language.
	var r fixed.Rand
	assert.Equal(t, []uint64{0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4, 0x06c45d188009454f}, []uint64{r.Uint64(), r.Uint64(), r.Uint64()})
	assert.Equal(t, "0.017452406", fixed.Sin(one).String())
	assert.Equal(t, "0.707106781", fixed.Cos(45*one).String())
	assert.Equal(t, "53.130102354", fixed.Atan2(4, 3).String())
}

func TestNothingAllocates(t *testing.T) {
	for _, op := range operations {
		assert.Zero(t, testing.AllocsPerRun(10, func() { op.do(3*one, 7*one/2) }), op.name)
	}
	text := []byte("-1234.5678e-2")
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		var n num
		if n.UnmarshalJSON(text) != nil || !fixed.Polar(n, n).Scale(n).Limit(one).Within(2*one, vec{}) {
			t.Fail()
		}
	}))
}

func BenchmarkOperations(b *testing.B) {
	var r fixed.Rand
	var inputs [256]num
	for i := range inputs {
		inputs[i] = r.Uniform(-100*one, 1000*one)
	}
	for _, op := range operations {
		b.Run(op.name, func(b *testing.B) {
			for i := uint8(0); b.Loop(); i++ {
				op.do(inputs[i], inputs[i+1])
			}
		})
	}
}
