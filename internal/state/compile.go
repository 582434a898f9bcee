package state

import (
	"cmp"
	"reflect"
	"sort"
	"sync"
	"time"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/rules/fixed"
)

// compiler makes a node of each type that a state leads to.
type compiler struct {
	nodes  []*node
	byType map[reflect.Type]*node
	listed []reflect.Type
}

func compile(root reflect.Type, listed []any) (l *layout, err error) {
	defer catch(&err)
	c := compiler{byType: map[reflect.Type]*node{}}
	c.list(listed)
	c.visit(root, nameOf(root))
	for _, n := range c.nodes {
		n.finish()
		if n.kind == kindSlice {
			n.elem.inline = n.elem.target
		}
	}
	l = &layout{nodes: c.nodes, head: appendHead(nil, c.nodes)}
	// Reading the head back also refuses a type that no Load would take.
	l.growth = growthOf(c.nodes, (&reader{data: l.head}).head())
	return l, nil
}

// growthOf looks at the types that Load allocates, which the state itself is not.
func growthOf(nodes []*node, shapes []shape) (growth uint64) {
	allocated := func(n *node) { growth = max(growth, uint64(n.size)/max(shapes[n.index].least, 1)) }
	for _, n := range nodes {
		switch n.kind {
		case kindSlice, kindPointer:
			allocated(n.elem)
		case kindMap:
			allocated(n.key)
			allocated(n.elem)
		case kindInterface:
			for _, m := range n.members {
				allocated(m.node)
			}
		}
	}
	return growth
}

// list sorts the types, so that the order in which a game lists them changes no hash.
func (c *compiler) list(values []any) {
	var names []string
	byName := map[string]reflect.Type{}
	for _, v := range values {
		t := reflect.TypeOf(v)
		if t == nil {
			fail("State.Types has a nil, which has no type")
		}
		if other := byName[t.String()]; other == nil {
			names = append(names, t.String())
		} else if other != t {
			fail("State.Types has two types that are called %v", t)
		}
		byName[t.String()] = t
	}
	sort.Strings(names)
	for _, name := range names {
		c.listed = append(c.listed, byName[name])
	}
}

var simpleKinds = [reflect.UnsafePointer + 1]kind{
	reflect.Bool: kindBool, reflect.String: kindString, reflect.Float32: kindFloat32, reflect.Float64: kindFloat64,
	reflect.Int8: kindInt8, reflect.Int16: kindInt16, reflect.Int32: kindInt32, reflect.Int64: kindInt64, reflect.Int: kindInt64,
	reflect.Uint8: kindUint8, reflect.Uint16: kindUint16, reflect.Uint32: kindUint32, reflect.Uint64: kindUint64, reflect.Uint: kindUint64,
}

func (c *compiler) visit(t reflect.Type, path string) *node {
	if n := c.byType[t]; n != nil {
		return n
	}
	n := c.add(t)
	c.byType[t] = n
	if t.PkgPath() == "sync" {
		fail("%s is a %v", path, t)
	}
	switch t {
	case reflect.TypeFor[content.Set]():
		fail("%s is the content, which is no part of a state", path)
	case reflect.TypeFor[fixed.Num]():
		n.kind = kindFixed // its marshaler is for people, and slow
	default:
		n.kind = cmp.Or(marshalerOf(t), simpleKinds[t.Kind()])
	}
	if n.kind == 0 {
		c.visitComposite(n, path)
	}
	return n
}

func (c *compiler) add(t reflect.Type) *node {
	n := &node{t: t, index: len(c.nodes), size: t.Size()}
	c.nodes = append(c.nodes, n)
	return n
}

func (c *compiler) visitComposite(n *node, path string) {
	switch t := n.t; t.Kind() {
	case reflect.Struct:
		n.kind = kindStruct
		c.visitFields(n, path)
	case reflect.Array:
		n.kind, n.length = kindArray, t.Len()
		n.elem = c.visit(t.Elem(), path+"[]")
	case reflect.Slice:
		n.kind = kindSlice
		n.elem = c.visit(t.Elem(), path+"[]")
	case reflect.Map:
		n.kind = kindMap
		checkKey(t.Key(), path)
		n.key = c.visit(t.Key(), path+"[key]")
		n.elem = c.visit(t.Elem(), path+"[]")
	case reflect.Pointer:
		n.kind = kindPointer
		n.elem = c.visit(t.Elem(), path)
		n.elem.target = n.elem.size > 0
	case reflect.Interface:
		n.kind = kindInterface
		c.visitVariants(n, path)
	case reflect.Chan:
		fail("%s is a channel", path)
	case reflect.Complex64, reflect.Complex128:
		fail("%s is a complex number", path)
	default:
		fail("%s is a %v", path, t.Kind())
	}
}

func (c *compiler) visitFields(n *node, path string) {
	for field := range n.t.Fields() {
		m := member{name: field.Name, offset: field.Offset}
		switch {
		case field.Name == "_":
		case isSkipped(field):
			m.node = &node{t: field.Type}
			n.skipped = append(n.skipped, m)
		default:
			m.node = c.visit(field.Type, path+"."+field.Name)
			n.members = append(n.members, m)
		}
	}
}

func isSkipped(field reflect.StructField) bool {
	lock := field.Type == reflect.TypeFor[sync.Mutex]() || field.Type == reflect.TypeFor[sync.RWMutex]()
	return lock || field.Tag.Get("coop") == "-"
}

func (c *compiler) visitVariants(n *node, path string) {
	for _, t := range c.listed {
		if t.Implements(n.t) {
			n.members = append(n.members, member{name: t.String(), node: c.visit(t, path+".("+t.String()+")")})
		}
	}
	if len(n.members) == 0 {
		fail("%s is an interface, and State.Types lists no type that it can hold", path)
	}
}

// checkKey refuses the keys that have no order, or that would not be equal to themselves once loaded.
func checkKey(t reflect.Type, path string) {
	switch {
	case t == reflect.TypeFor[time.Time]():
		fail("%s has a time in its key", path)
	case marshalerOf(t) != 0:
	case t.Kind() == reflect.Pointer:
		fail("%s has a pointer in its key", path)
	case t.Kind() == reflect.Interface:
		fail("%s has an interface in its key", path)
	case t.Kind() == reflect.Array:
		checkKey(t.Elem(), path)
	case t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			if isSkipped(field) {
				fail("%s has a skipped field in its key", path)
			}
			checkKey(field.Type, path)
		}
	}
}

//go:noinline
func nameOf(t reflect.Type) string { return cmp.Or(t.Name(), t.Kind().String()) }
