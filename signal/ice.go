package signal

import "slices"

const maxICEURLs = 8

// ICE lends a member the server's STUN and TURN servers for its new links. A
// server that has some sends one after [Welcome], and a fresh one every hour.
// Keep it out of logs.
type ICE struct {
	// URLs are 1 to 8, such as "turn:example.com:3478?transport=udp".
	URLs       []string `cbor:"1,keyasint"`
	Username   string   `cbor:"2,keyasint,omitempty"`
	Credential string   `cbor:"3,keyasint,omitempty"`
}

func (ICE) kind() kind { return kindICE }

func checkICE(m *ICE) error {
	if len(m.URLs) == 0 || len(m.URLs) > maxICEURLs {
		return malformed("it names no ICE server, or too many")
	}
	for _, text := range slices.Concat(m.URLs, []string{m.Username, m.Credential}) {
		if err := checkString("URL, username or credential", text, MaxText); err != nil {
			return err
		}
	}
	return nil
}
