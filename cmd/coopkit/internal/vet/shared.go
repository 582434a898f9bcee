package vet

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

const sharedAdvice = "outlasts the run, so a peer that joins late, predicts or has played before has another value; keep it in the state, or change a copy"

// writtenArgument says which argument a function without source writes through.
var writtenArgument = byName(map[int]string{
	0: `copy clear delete close ` + strings.Join(sorters, " ") + `
		slices.Reverse slices.Delete slices.DeleteFunc slices.Insert slices.Replace slices.Compact slices.CompactFunc
		maps.Copy maps.Insert maps.DeleteFunc
		container/heap.Init container/heap.Push container/heap.Pop container/heap.Remove container/heap.Fix
		encoding/binary.PutUvarint encoding/binary.PutVarint encoding/binary.Encode`,
	1: `encoding/json.Unmarshal github.com/go-json-experiment/json.Unmarshal github.com/fxamacker/cbor/v2.Unmarshal io.ReadFull
		encoding/binary.littleEndian.PutUint16 encoding/binary.littleEndian.PutUint32 encoding/binary.littleEndian.PutUint64
		encoding/binary.bigEndian.PutUint16 encoding/binary.bigEndian.PutUint32 encoding/binary.bigEndian.PutUint64`,
	2: kitPath + `content.Set.Decode encoding/binary.Read encoding/binary.Decode`,
})

// The pointer methods of these types and packages change their receiver, but for
// readingMethods. Generators are left out, since any use of one is a finding.
var (
	changeable = strings.Fields(`sync.Map sync.Once sync.Pool bytes strings.Builder strings.Reader
		container/list container/ring math/big hash ` + rulesPath + `/round`)
	readingMethods = strings.Fields(`Load Len Cap String Bytes Range Front Back Next Prev Has All Status TimeLeft
		Sum Sum32 Sum64 Size BlockSize Cmp CmpAbs Sign Bit BitLen Int64 Uint64 IsInt64 IsUint64 Float64 Text Num Denom`)
)

// sharedWrites finds where running code changes what all runs of a process share.
func sharedWrites(s *search) (hazards []hazard) {
	owners := newOwners(s)
	for _, fn := range s.running {
		for instruction := range instructionsOf(fn) {
			target := s.writtenBy(instruction)
			if target == nil || s.waived.cover(instruction.Pos()) {
				continue
			}
			if owner := owners.of(target); owner != "" {
				hazards = append(hazards, hazard{positionOf(instruction), "this changes " + owner + ", which " + sharedAdvice})
			}
		}
	}
	return hazards
}

// writtenBy returns the pointer, slice, map or channel that an instruction writes
// through, or nil.
func (s *search) writtenBy(instruction ssa.Instruction) ssa.Value {
	switch instruction := instruction.(type) {
	case *ssa.Store:
		return instruction.Addr
	case *ssa.MapUpdate:
		return instruction.Map
	case *ssa.Send:
		return instruction.Chan
	case *ssa.UnOp:
		if _, receives := instruction.X.Type().Underlying().(*types.Chan); receives {
			return instruction.X
		}
	case ssa.CallInstruction:
		return s.writtenByCall(instruction.Common())
	}
	return nil
}

func (s *search) writtenByCall(call *ssa.CallCommon) ssa.Value {
	name, arguments := calleeName(call), argumentsOf(call)
	if i, ok := writtenArgument[name]; ok {
		return arguments[i]
	}
	switch {
	case isAppend(name):
		if !s.isFull(arguments[0]) {
			return arguments[0]
		}
	case strings.HasPrefix(name, "fmt.Fprint"), name == "io.WriteString", name == "encoding/binary.Write":
		if writer, ok := arguments[0].(*ssa.MakeInterface); ok && isChangeable(writer.X.Type()) {
			return writer
		}
	case changesFirstArgument(call):
		return arguments[0]
	}
	return nil
}

func isAppend(name string) bool {
	formats := strings.HasPrefix(name, "strconv.Append") || strings.HasPrefix(name, "fmt.Append")
	return formats || name == "append" || name == "slices.AppendSeq"
}

// isFull reports whether a slice surely has no spare capacity, so that append copies it.
func (s *search) isFull(slice ssa.Value) bool {
	switch v := slice.(type) {
	case *ssa.Slice:
		return v.Max != nil && sameValue(v.Max, v.High)
	case *ssa.Call:
		return calleeName(v.Common()) == "slices.Clip"
	case *ssa.UnOp:
		if global, ok := v.X.(*ssa.Global); ok {
			_, literal := s.initializers[global.Object()].value.(*ast.CompositeLit)
			return literal && len(s.writers[global.Object()]) == 0
		}
	}
	return false
}

func changesFirstArgument(call *ssa.CallCommon) bool {
	name := calleeName(call)
	switch {
	case slices.Contains(readingMethods, name[strings.LastIndex(name, ".")+1:]):
		return false
	case strings.HasPrefix(name, "sync/atomic."):
		return !strings.HasPrefix(name, "sync/atomic.Load")
	case call.IsInvoke():
		return isChangeable(call.Value.Type())
	case call.Signature().Recv() == nil:
		return false
	}
	receiver, byPointer := call.Signature().Recv().Type().(*types.Pointer)
	return byPointer && isChangeable(receiver)
}

func isChangeable(t types.Type) bool {
	name := typeName(t)
	return name != "" && (slices.Contains(changeable, name) || slices.Contains(changeable, declarationOf(t).Pkg().Path()))
}
