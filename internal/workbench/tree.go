package workbench

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/coopkit/coopkit/rules/fixed"
)

const (
	// maxChildren is the most that one node shows. A longer list is cut into ranges, and a larger map is cut short.
	maxChildren = 100
	maxText     = 200
	// maxHops ends a cycle of nothing but pointers and interfaces.
	maxHops = 8
)

// Node is a value of the state.
type Node struct {
	// Path names it among all nodes, and Name among its siblings.
	Path  string `json:"path"`
	Name  string `json:"name"`
	Value string `json:"value"`
	// Branch says that it has children, which are there only if it is open.
	Branch   bool   `json:"branch"`
	Children []Node `json:"children"`
}

// Tree returns a player's confirmed state, with the nodes of some paths open. It costs a copy of the state, and then only what it shows.
func (b *Bench[G]) Tree(player int, open []string) []Node {
	if player < 0 || player >= len(b.players) {
		return nil
	}
	return tree{open}.children("", plain(reflect.ValueOf(b.players[player].client.Debug().State)))
}

type tree struct{ open []string }

// plain follows pointers and interfaces.
func plain(v reflect.Value) reflect.Value {
	for range maxHops {
		if v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
			v = v.Elem()
		}
	}
	return v
}

func (t tree) node(parent, name string, v reflect.Value) Node {
	v = plain(v)
	n := Node{Path: parent + "/" + name, Name: name, Value: describe(v), Branch: size(v) > 0}
	if n.Branch && slices.Contains(t.open, n.Path) {
		n.Children = t.children(n.Path, v)
	}
	return n
}

func size(v reflect.Value) int {
	switch v.Kind() {
	case reflect.Struct:
		return v.NumField()
	case reflect.Array, reflect.Slice, reflect.Map:
		return v.Len()
	default:
		return 0
	}
}

func (t tree) children(path string, v reflect.Value) (nodes []Node) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			nodes = append(nodes, t.node(path, v.Type().Field(i).Name, v.Field(i)))
		}
	case reflect.Array, reflect.Slice:
		return t.elements(path, v, 0, v.Len())
	case reflect.Map:
		return t.entries(path, v)
	default:
	}
	return nodes
}

func (t tree) elements(path string, v reflect.Value, from, to int) (nodes []Node) {
	span := 1
	for (to-from-1)/span >= maxChildren {
		span *= maxChildren
	}
	for i := from; i < to; i += span {
		if span == 1 {
			nodes = append(nodes, t.node(path, strconv.Itoa(i), v.Index(i)))
			continue
		}
		end := min(to, i+span)
		n := Node{Path: fmt.Sprintf("%s/%d+%d", path, i, span), Name: fmt.Sprintf("%d to %d", i, end-1), Branch: true}
		if slices.Contains(t.open, n.Path) {
			n.Children = t.elements(n.Path, v, i, end)
		}
		nodes = append(nodes, n)
	}
	return nodes
}

func (t tree) entries(path string, v reflect.Value) (nodes []Node) {
	type entry struct {
		name  string
		value reflect.Value
	}
	var entries []entry
	for key, value := range v.Seq2() {
		entries = append(entries, entry{cut(fmt.Sprint(key)), value})
	}
	// By length first, so that numbers are in order.
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(len(a.name), len(b.name)), cmp.Compare(a.name, b.name))
	})
	for _, e := range entries[:min(len(entries), maxChildren)] {
		nodes = append(nodes, t.node(path, e.name, e.value))
	}
	if more := len(entries) - maxChildren; more > 0 {
		nodes = append(nodes, Node{Path: path + "/…", Name: "…", Value: fmt.Sprint(more, " more")})
	}
	return nodes
}

func describe(v reflect.Value) string {
	switch {
	case !v.IsValid():
		return "nil"
	case v.Type() == reflect.TypeFor[fixed.Num]():
		return fixed.Num(v.Int()).String() // also in an unexported field, whose methods fmt cannot call
	case v.Type() == reflect.TypeFor[fixed.Vec]():
		return describe(v.Field(0)) + ", " + describe(v.Field(1))
	}
	switch v.Kind() {
	case reflect.String:
		return strconv.Quote(cut(v.String()))
	case reflect.Slice, reflect.Map:
		return fmt.Sprintf("%v, %d long", v.Type(), v.Len())
	case reflect.Struct, reflect.Array, reflect.Pointer, reflect.Interface:
		return v.Type().String()
	default:
		return cut(fmt.Sprint(v))
	}
}

func cut(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + "…"
}
