package lobby

import "github.com/coopkit/coopkit/signal"

// Vouch carries a nonce of the server's from a guest to the host, and back with the
// host's MAC. The guest shows the server by it that it hears the host.
type Vouch signal.Vouch

func (Vouch) kind() byte   { return kindVouch }
func (Vouch) check() error { return nil }
