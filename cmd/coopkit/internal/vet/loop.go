package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// effect is a kind of change that a loop makes outside itself. Changes of one
// kind give the same result in any order.
type effect string

const (
	// own changes what belongs to one entry of the map.
	own        effect = "own"
	collecting effect = "append"
	summing    effect = "+"
	deleting   effect = "delete"
	// choosing is followed by the position of the statement that keeps the best entry.
	choosing effect = "best"
	// setting is followed by the constant that is set.
	setting effect = "="
)

var effectOfOperator = map[token.Token]effect{
	token.ADD_ASSIGN: summing, token.SUB_ASSIGN: summing, token.INC: summing, token.DEC: summing,
	token.MUL_ASSIGN: "*", token.OR_ASSIGN: "|", token.AND_ASSIGN: "&", token.AND_NOT_ASSIGN: "&", token.XOR_ASSIGN: "^",
}

type change struct {
	place  place
	effect effect
}

// mapLoop gathers what the body of a loop over a map does.
type mapLoop struct {
	*inspection
	cursor inspector.Cursor
	loop   *ast.RangeStmt
	// key has no root if the loop does not name its keys.
	key     place
	changes []change
	reads   []place
	// filled describes each list that the loop collects into.
	filled map[place]collection
	// exits holds each way of leaving early, as it is written.
	exits []string
	// opaque says that the body does something that is not understood.
	opaque bool
}

// isOrderFree reports whether a loop over a map surely does the same in any
// order: its changes commute, and none of its turns reads what another changes.
func (in *inspection) isOrderFree(c inspector.Cursor, ranged, key ast.Expr) bool {
	l := &mapLoop{inspection: in, cursor: c, loop: c.Node().(*ast.RangeStmt), key: placeOf(in.TypesInfo, key), filled: map[place]collection{}}
	if l.loop.Key == nil {
		return true // every turn is the same
	}
	l.statement(l.loop.Body, true)
	if l.opaque || l.loop.Tok != token.DEFINE || len(slices.Compact(l.exits)) > 1 {
		return false
	}
	for _, ch := range l.changes {
		// Whether a loop meets an entry that it added or deleted is up to chance.
		reshapes := ch.effect != own && placeOf(in.TypesInfo, ranged).holds(ch.place)
		unsorted := ch.effect == collecting && !in.isSortedNext(c, l.filled[ch.place])
		if reshapes || unsorted || l.interferes(ch) {
			return false
		}
	}
	return true
}

func (l *mapLoop) interferes(ch change) bool {
	all := ch.place.collection()
	// A search may stop once it has raised its flag, but no other work may be cut short.
	isFlag := strings.HasPrefix(string(ch.effect), string(setting)) && ch.place == all
	cutShort := len(l.exits) > 0 && (!isFlag || len(l.changes) > 1)
	return cutShort ||
		slices.ContainsFunc(l.changes, func(other change) bool { return all.overlaps(other.place) && other.effect != ch.effect }) ||
		slices.ContainsFunc(l.reads, func(read place) bool { return l.seesOtherTurns(read, ch) })
}

func (l *mapLoop) seesOtherTurns(read place, ch change) bool {
	overlaps := ch.place.collection().overlaps(read)
	if ch.effect != own {
		return overlaps
	}
	// A pointer may lead to the same field of another entry, as u.Friend.HP does.
	changed, _ := l.inEntry(ch.place)
	part, isOwn := l.inEntry(read)
	sameField := strings.HasPrefix(changed, ".") && strings.HasSuffix(read.path, changed)
	if isOwn {
		return sameField && part != changed
	}
	return overlaps || sameField
}

func (l *mapLoop) isLocal(p place) bool { return encloses(l.loop, p.root.Pos()) }

// inEntry returns the path of a place within what this turn alone is given: the
// loop's variables, and whatever its key indexes.
func (l *mapLoop) inEntry(p place) (path string, ok bool) {
	if p.root != nil && l.isLocal(p) && !encloses(l.loop.Body, p.root.Pos()) {
		return p.path, true
	}
	if l.key.root != nil {
		_, path, ok = strings.Cut(p.path, "["+l.key.root.Name()+"]")
	}
	return path, ok
}

// isOwn reports whether a target is in this turn's entry, and not behind a
// pointer that the entry holds, which others may share.
func (l *mapLoop) isOwn(target ast.Expr) bool {
	for n := range ast.Preorder(target) {
		if e, ok := n.(ast.Expr); ok && e != target {
			path, _ := l.inEntry(placeOf(l.TypesInfo, e))
			if _, isPointer := types.Unalias(l.TypesInfo.TypeOf(e)).(*types.Pointer); isPointer && path != "" {
				return false
			}
		}
	}
	_, ok := l.inEntry(placeOf(l.TypesInfo, target))
	return ok
}
