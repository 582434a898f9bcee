package signal

const kindNames kind = 31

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

func (Names) kind() kind { return kindNames }

func checkNames(m *Names) error {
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
