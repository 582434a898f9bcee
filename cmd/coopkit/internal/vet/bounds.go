package vet

import (
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"math"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// maxEffort bounds the values that are looked at for one conversion. Past it, a value
// is any of its type.
const maxEffort = 20_000

// bounds works out the interval of a number from the code that computes it.
type bounds struct {
	*search
	effort int
	// sites holds the call that is being followed into each function.
	sites map[*ssa.Function]ssa.CallInstruction
	// open holds the values that are being worked out, to end a loop or a recursion.
	open map[ssa.Value]bool
}

func newBounds(s *search) *bounds {
	return &bounds{search: s, sites: map[*ssa.Function]ssa.CallInstruction{}, open: map[ssa.Value]bool{}}
}

// at returns a value's interval in a block, given the branches that lead there.
func (b *bounds) at(v ssa.Value, block *ssa.BasicBlock) interval {
	b.effort++
	if c, ok := v.(*ssa.Const); ok && c.Value != nil {
		x, _ := constant.Float64Val(constant.ToFloat(c.Value))
		return between(x, x)
	}
	if b.open[v] || b.effort > maxEffort {
		return intervalOfType(v.Type())
	}
	b.open[v] = true
	defer delete(b.open, v)
	x := b.computed(v, block)
	for ; block != nil; block = block.Idom() {
		if len(block.Preds) == 1 {
			x = b.narrow(x, func(tested ssa.Value) bool { return tested == v || isLength(v) && sameValue(tested, v) }, block.Preds[0], block)
		}
	}
	return x
}

func (b *bounds) computed(v ssa.Value, block *ssa.BasicBlock) interval {
	switch v := v.(type) {
	case *ssa.BinOp:
		return b.ofOperation(v, block)
	case *ssa.UnOp:
		if v.Op == token.SUB {
			return asType(b.at(v.X, block).negated(), v.Type())
		}
		if v.Op == token.MUL {
			return b.loaded(v)
		}
	case *ssa.ChangeType:
		return b.at(v.X, block)
	case *ssa.Convert:
		return asType(b.at(v.X, block), v.Type())
	case *ssa.Phi:
		return b.ofPhi(v)
	case *ssa.Parameter:
		return b.ofParameter(v)
	case *ssa.Call:
		return b.ofCall(v, 0, block).meetType(v.Type())
	case *ssa.Extract:
		if call, ok := v.Tuple.(*ssa.Call); ok {
			return b.ofCall(call, v.Index, block).meetType(v.Type())
		}
	}
	return intervalOfType(v.Type())
}

func (a interval) meetType(t types.Type) interval {
	all := intervalOfType(t)
	all.nan = isBasic(t, types.IsFloat)
	return a.meet(all)
}

// asType rounds an exact result to a type, in which an integer may wrap around.
func asType(x interval, t types.Type) interval {
	switch {
	case isBasic(t, types.IsInteger):
		whole := between(math.Trunc(x.low), math.Trunc(x.high))
		if !whole.within(intervalOfType(t)) {
			return intervalOfType(t)
		}
		return whole
	case isBasic(t, types.IsFloat) && sizes.Sizeof(t) == 4:
		x.low = float64(float32(x.low))
		x.high = float64(float32(x.high))
	}
	return x
}

func (b *bounds) ofOperation(v *ssa.BinOp, block *ssa.BasicBlock) interval {
	x, y := b.at(v.X, block), b.at(v.Y, block)
	if v.Op == token.MUL && sameValue(v.X, v.Y) {
		x, y = x.abs(), x.abs()
	}
	if counter, ok := v.X.(*ssa.Phi); ok && stepOf(counter, v) != 0 && isBasic(v.Type(), types.IsInteger) {
		return x.operate(v.Op, y).meetType(v.Type()) // a loop ends before its counter wraps around
	}
	return asType(x.operate(v.Op, y), v.Type())
}

// stepOf returns the sign of the constant by which a loop's edge moves its counter, or 0.
func stepOf(counter *ssa.Phi, edge ssa.Value) int {
	sum, ok := edge.(*ssa.BinOp)
	if !ok || sum.X != counter || !slices.Contains(counter.Edges, edge) {
		return 0
	}
	switch step, ok := sum.Y.(*ssa.Const); {
	case ok && sum.Op == token.ADD:
		return constant.Sign(step.Value)
	case ok && sum.Op == token.SUB:
		return -constant.Sign(step.Value)
	}
	return 0
}

func (b *bounds) ofPhi(phi *ssa.Phi) interval {
	all, counts := noNumber, false
	for i, edge := range phi.Edges {
		from := phi.Block().Preds[i]
		x := b.narrow(b.at(edge, from), func(tested ssa.Value) bool { return tested == edge }, from, phi.Block())
		// A counter never passes its start the other way.
		step := stepOf(phi, edge)
		if step > 0 {
			x.low = noNumber.low
		} else if step < 0 {
			x.high = noNumber.high
		}
		counts = counts || step != 0
		all = all.join(x)
	}
	if counts {
		all.gap = 0
	}
	return all
}

func (b *bounds) ofParameter(parameter *ssa.Parameter) interval {
	sites := b.callers[parameter.Parent()]
	if site := b.sites[parameter.Parent()]; site != nil {
		sites = []ssa.CallInstruction{site}
	}
	if len(sites) == 0 {
		return intervalOfType(parameter.Type())
	}
	all := noNumber
	for _, site := range sites {
		all = all.join(b.inCaller(parameter.Parent(), argumentFor(parameter, site), site.Block()))
	}
	return all
}

// inCaller works out an argument, which may come of another call of the same function.
func (b *bounds) inCaller(callee *ssa.Function, argument ssa.Value, block *ssa.BasicBlock) interval {
	outer := &bounds{search: b.search, effort: b.effort, sites: maps.Clone(b.sites), open: maps.Clone(b.open)}
	if outer.sites[callee] != nil {
		delete(outer.sites, callee)
		maps.DeleteFunc(outer.open, func(v ssa.Value, _ bool) bool { return v.Parent() == callee })
	}
	x := outer.at(argument, block)
	b.effort = outer.effort
	return x
}

// rounding lists the functions of math that never fall, and give whole numbers.
var rounding = map[string]func(float64) float64{
	"math.Floor": math.Floor, "math.Ceil": math.Ceil, "math.Trunc": math.Trunc, "math.Round": math.Round, "math.RoundToEven": math.RoundToEven,
}

var intervalOfResult = byName(map[interval]string{
	between(0, math.MaxInt32): `len cap`,
	between(-1, 1):            `math.Sin math.Cos math.Tanh`,
	between(-4, 4):            `math.Atan math.Atan2`,
	between(0, 1):             `math/rand.Rand.Float64 math/rand.Rand.Float32 math/rand/v2.Rand.Float64 math/rand/v2.Rand.Float32`,
	between(-1e10, 1e10):      fixedPath + `.Num.Float`,
})

func (b *bounds) ofCall(call *ssa.Call, result int, block *ssa.BasicBlock) interval {
	name := calleeName(call.Common())
	argument := func(i int) interval { return b.at(call.Call.Args[i], block) }
	if x, ok := intervalOfResult[name]; ok {
		return x
	}
	if round := rounding[name]; round != nil {
		return argument(0).through(round)
	}
	switch name {
	case "min", "math.Min", "max", "math.Max":
		pick := interval.least
		if name == "max" || name == "math.Max" {
			pick = interval.greatest
		}
		x := argument(0)
		for i := 1; i < len(call.Call.Args); i++ {
			x = pick(x, argument(i))
		}
		return x
	case "math.Abs":
		return argument(0).abs()
	case "math.Sqrt":
		return argument(0).sqrt()
	case "math.Mod":
		return argument(0).remainder(argument(1))
	case "math.Pow":
		if argument(1) == between(2, 2) {
			return argument(0).abs().operate(token.MUL, argument(0).abs())
		}
	case "math.FMA":
		return argument(0).operate(token.MUL, argument(1)).operate(token.ADD, argument(2))
	case "math.NaN":
		return interval{nan: true}
	case fixedPath + ".Rand.Below", "math/rand.Rand.Intn", "math/rand/v2.Rand.IntN":
		return between(0, max(0, argument(1).high))
	case fixedPath + ".Rand.Between":
		return argument(1).join(argument(2))
	}
	return b.returnedBy(call, result)
}

func (b *bounds) returnedBy(call *ssa.Call, result int) interval {
	callee := call.Call.StaticCallee()
	if callee == nil || callee.Blocks == nil || b.sites[callee] != nil {
		return anyNumber
	}
	b.sites[callee] = call
	defer delete(b.sites, callee)
	all := noNumber
	for _, exit := range returnsOf(callee) {
		all = all.join(b.at(exit.Results[result], exit.Block()))
	}
	return all
}
