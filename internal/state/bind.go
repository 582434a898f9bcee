package state

import "slices"

// binding says how values that some build has saved fill a type of this one.
type binding struct {
	shape *shape
	// node is nil for a field or an interface's type that this build lacks.
	node      *node
	key, elem *binding
	// members has one for each of the shape's.
	members []boundMember
	// exact says that the saved bytes are the value's memory but for its padding. They are a value
	// if those at the offsets of bools are 0 or 1.
	exact bool
	bools []int
	// verbatim says that there is no padding and no bool either.
	verbatim bool
}

type boundMember struct {
	offset uintptr
	*binding
}

type binder struct {
	bound map[shapeAndNode]*binding
	// targets has the binding of each shape that a pointer of this build leads to.
	targets map[*shape]*binding
	depth   depth
}

type shapeAndNode struct {
	shape *shape
	node  *node
}

// bind matches fields by name, and names the field whose type has changed.
func (all *binder) bind(s *shape, n *node, field string) *binding {
	if b := all.bound[shapeAndNode{s, n}]; b != nil {
		return b
	}
	switch {
	case s.kind != n.kind:
		fail("%s was saved as %v, and is now %v", field, s.kind, n.kind)
	case s.length != n.length:
		fail("%s was saved as an array of %d, and is now one of %d", field, s.length, n.length)
	}
	all.depth.enter()
	defer all.depth.leave()
	b := &binding{shape: s, node: n}
	all.bound[shapeAndNode{s, n}] = b
	if s.key != nil {
		b.key = all.bind(s.key, n.key, field)
	}
	if s.elem != nil {
		b.elem = all.bind(s.elem, n.elem, field)
	}
	if s.kind == kindPointer {
		all.addTarget(b.elem, field)
	}
	all.bindMembers(b, field)
	b.exact = (n.dense || n.packed > 0) && b.isExact()
	b.verbatim = b.exact && n.dense && b.bools == nil
	return b
}

func (all *binder) addTarget(b *binding, field string) {
	if other := all.targets[b.shape]; other != nil && other != b {
		fail("%s points to a %v, and was saved with the type of what is now a %v", field, b.node.t, other.node.t)
	}
	all.targets[b.shape] = b
}

func (all *binder) bindMembers(b *binding, field string) {
	n := b.node
	for _, saved := range b.shape.members {
		i := slices.IndexFunc(n.members, func(m member) bool { return m.name == saved.name })
		if i < 0 {
			b.members = append(b.members, boundMember{binding: &binding{shape: saved.shape}})
			continue
		}
		if n.kind == kindStruct {
			field = n.fieldName(n.members[i])
		}
		b.members = append(b.members, boundMember{n.members[i].offset, all.bind(saved.shape, n.members[i].node, field)})
	}
}

// isExact takes the binding of a dense or a packed node, and lists its bools.
func (b *binding) isExact() bool {
	switch b.node.kind {
	case kindBool:
		b.bools = []int{0}
	case kindArray:
		return b.elem.verbatim
	case kindStruct:
		if len(b.members) != len(b.node.members) {
			return false
		}
		saved := 0
		for i, m := range b.members {
			if !m.exact || b.shape.members[i].name != b.node.members[i].name {
				return false
			}
			for _, offset := range m.bools {
				b.bools = append(b.bools, saved+offset)
			}
			saved += int(m.shape.least)
		}
	}
	return true
}
