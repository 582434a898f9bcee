package lobby

// MaxNote is the size of the largest [Note], in bytes.
const MaxNote = 512

// Note is a word between the flows of a host and a guest. The lobby does not read it.
type Note struct {
	Data []byte `cbor:"1,keyasint"`
}

// Refit replaces the loadout of a guest's [Hello], for the runs to come.
type Refit struct {
	Loadout []byte `cbor:"1,keyasint,omitempty"`
}

func (Note) kind() byte  { return kindNote }
func (Refit) kind() byte { return kindRefit }

func (n Note) check() error {
	if len(n.Data) > MaxNote {
		return errLimits
	}
	return nil
}

func (r Refit) check() error { return Hello{Loadout: r.Loadout}.check() }
