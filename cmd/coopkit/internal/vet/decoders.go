package vet

import (
	"go/types"
	"strings"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"
)

var decodingMethods = strings.Fields(`UnmarshalJSON UnmarshalJSONFrom UnmarshalText UnmarshalCBOR UnmarshalBinary`)

// decodersCalledBy returns the methods that a call such as content.Set.Decode runs by
// reflection, on any part of the value that it fills.
func (g *callGraph) decodersCalledBy(call *ssa.CallCommon) (found []*ssa.Function) {
	name := calleeName(call)
	if !strings.HasSuffix(name, ".Decode") && !strings.HasSuffix(name, ".Unmarshal") {
		return nil
	}
	var seen typeutil.Map
	var queue []types.Type
	for _, argument := range call.Args {
		if target, ok := argument.(*ssa.MakeInterface); ok {
			queue = append(queue, target.X.Type())
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if seen.Set(t, true) != nil {
			continue
		}
		for _, method := range decodingMethods {
			found = append(found, g.methods(types.NewPointer(t), method)...)
		}
		queue = append(queue, decodedParts(t)...)
	}
	return found
}

func decodedParts(t types.Type) (parts []types.Type) {
	switch t := t.Underlying().(type) {
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		return []types.Type{t.Elem()}
	case *types.Struct:
		for field := range t.Fields() {
			if field.Exported() || field.Embedded() {
				parts = append(parts, field.Type())
			}
		}
	}
	return parts
}
