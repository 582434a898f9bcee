package sim

import (
	"reflect"
	"slices"

	"github.com/coopkit/coopkit/rules/round"
)

// roundDepth is how many structs deep a state's round may lie.
const roundDepth = 4

// roundPath returns the fields that lead from a struct to its first [round.Round], or nil.
func roundPath(t reflect.Type, depth int) []int {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t == reflect.TypeFor[round.Round]() {
		return []int{}
	}
	for i := 0; depth > 0 && t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		if rest := roundPath(t.Field(i).Type, depth-1); rest != nil {
			return slices.Insert(rest, 0, i)
		}
	}
	return nil
}

// Round returns the number of the round that is in game, or zero.
func (g *Game) Round() uint32 {
	if g.roundPath == nil {
		return 0
	}
	v := reflect.ValueOf(g.Current.state).Elem()
	for _, field := range g.roundPath {
		v = reflect.Indirect(v.Field(field))
		if !v.IsValid() {
			return 0
		}
	}
	if r := (*round.Round)(v.Addr().UnsafePointer()); r.Phase == round.InGame {
		return r.Number
	}
	return 0
}
