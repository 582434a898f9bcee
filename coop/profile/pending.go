package profile

import "math"

// noFloor is a floor that raises no number.
const noFloor = math.MinInt64

// pending is the unsaved edits of one entry, folded into one. Any series of adds and raises
// equals one add and then one raise, so it stays right whatever another writer has stored.
type pending struct {
	// Edit is never an OpRaise.
	Edit
	// floor is what an OpAdd is then raised to.
	floor int64
	// before is the value that the edits were first put on.
	before []byte
}

func newPending(e Edit, before []byte) *pending {
	sum := &pending{Edit: e, floor: noFloor, before: before}
	if e.Op == OpRaise {
		sum.Op = OpAdd
		sum.Number = 0
		sum.floor = e.Number
	}
	return sum
}

// fold adds a later edit. It changes nothing and reports false if a number would overflow.
func (sum *pending) fold(e Edit) bool {
	switch {
	case !e.blind():
		sum.Edit = e
		sum.floor = noFloor
	case sum.Op == OpSet:
		sum.Number = e.onNumber(sum.Number)
	case e.Op == OpRaise:
		sum.floor = max(sum.floor, e.Number)
	case sum.addOverflows(e.Number):
		return false
	default:
		sum.Number += e.Number
		if sum.floor != noFloor {
			sum.floor += e.Number
		}
	}
	return true
}

func (sum *pending) addOverflows(n int64) bool {
	base := number(sum.before)
	inCounter := overflows(base, sum.Number) || overflows(base, sum.Number+n)
	inFloor := sum.floor != noFloor && overflows(sum.floor, n)
	return overflows(sum.Number, n) || inCounter || inFloor
}

// appendEdits appends the one or two edits that do what all the folded ones did.
func (sum *pending) appendEdits(edits []Edit) []Edit {
	if sum.floor == noFloor {
		return append(edits, sum.Edit)
	}
	if sum.Number != 0 {
		edits = append(edits, sum.Edit)
	}
	return append(edits, Edit{Section: sum.Section, Name: sum.Name, Op: OpRaise, Number: sum.floor})
}
