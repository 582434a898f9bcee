package lobby

import "fmt"

// Finale is what a host leaves with the server for players who missed a run's end. It is all
// that a host would send them.
type Finale struct {
	Plan Plan             `cbor:"1,keyasint"`
	Keys map[MemberID]Key `cbor:"2,keyasint,omitempty"`
	// Transfer has a snapshot from before the end, and the steps since.
	Transfer []byte `cbor:"3,keyasint"`
}

// Encode returns the bytes of a finale.
func (f Finale) Encode() []byte {
	data, err := encoder.Marshal(f)
	if err != nil {
		panic(err) // every field has a CBOR form
	}
	return data
}

// DecodeFinale reads one from an untrusted host.
func DecodeFinale(data []byte) (Finale, error) {
	var f Finale
	err := decoder.Unmarshal(data, &f)
	if err == nil {
		err = f.Plan.check()
	}
	if err != nil {
		return Finale{}, fmt.Errorf("unreadable finale: %w", err)
	}
	return f, nil
}
