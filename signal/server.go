package signal

// MaxNames is the most names that a server gives itself.
const MaxNames = 64

// Names are those by which players may have dialled this server, so that a host can tell a
// proof that was made here from one that another server has passed on. A server that knows
// any sends them after [Welcome], if asked.
type Names struct {
	// Names are each "host:port", or a host alone for any port.
	Names []string `cbor:"1,keyasint"`
	// Public says that the operator has named the server, so that it has no other public name.
	Public bool `cbor:"2,keyasint,omitempty"`
}

func (m *Names) check() error {
	if len(m.Names) == 0 || len(m.Names) > MaxNames {
		return malformed("it has no name, or too many")
	}
	for _, name := range m.Names {
		if err := checkString("server's name", name, MaxText); err != nil {
			return err
		}
	}
	return nil
}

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

func (m *Node) check() error      { return checkString("node's name", m.Name, MaxText) }
func (m *NodeCheck) check() error { return checkString("node's name", m.Name, MaxText) }
