package signal

const kindVouch kind = 30

// Vouch proves that a guest hears its host: it has carried the nonce of a [Probe] there
// and back.
type Vouch struct {
	Nonce Nonce `cbor:"1,keyasint"`
	// MAC is the host's [Token.Vouch].
	MAC MAC `cbor:"2,keyasint"`
}

func (Vouch) kind() kind { return kindVouch }
