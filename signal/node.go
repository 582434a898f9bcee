package signal

const (
	kindNode kind = iota + 34
	kindNodeCheck
)

// Node follows [Welcome] in a cluster. It lets a client whose [Ping] is late tell a node that
// is gone from a link that has stalled, by a [NodeCheck].
type Node struct {
	// Name is that of the node which holds this connection. A client does not interpret it.
	Name string `cbor:"1,keyasint"`
	// PingMs is the time between its pings.
	PingMs uint32 `cbor:"2,keyasint,omitempty"`
}

// NodeCheck asks any node of a cluster whether another is gone, as a connection's only
// message. The server answers with a NodeCheck, or an [Error] if it cannot tell, and closes.
type NodeCheck struct {
	Name string `cbor:"1,keyasint"`
	// Gone is the answer: the node's lease has ended, and others take its rooms.
	Gone bool `cbor:"2,keyasint,omitempty"`
}

func (Node) kind() kind      { return kindNode }
func (NodeCheck) kind() kind { return kindNodeCheck }

func checkNode(m *Node) error           { return checkString("node's name", m.Name, MaxText) }
func checkNodeCheck(m *NodeCheck) error { return checkString("node's name", m.Name, MaxText) }
