package cooptest

// ResetWebSocket has the server see the player's connection close, while its links live on.
func (e *Endpoint) ResetWebSocket() {
	e.net.mu.Lock()
	defer e.net.mu.Unlock()
	for _, c := range e.net.conns {
		if c.end == e {
			c.sendUp(packetClose, nil)
		}
	}
}
