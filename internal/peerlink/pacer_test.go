package peerlink

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestNoStandingQueueStopsThePacerForGood(t *testing.T) {
	const ms = time.Millisecond
	for queue := time.Duration(0); queue <= 60*ms; queue += ms {
		var p Pacer
		p.Room(0, Load{}, 1)
		p.path.setRate(leastRate)
		p.path.starting = false
		transit, sentLate := 25*ms, 0
		for now := 4 * ms; now < 5*time.Second; now += 4 * ms {
			room := p.Room(now, Load{}, 1)
			if ping, due := p.Ping(now); due {
				p.Pong(Pong{Ping: ping, arrivedAt: stampOf(now + transit)}, now)
				transit = 25*ms + queue
			}
			p.Sent(room)
			if now > 3*time.Second {
				sentLate += room
			}
		}
		assert.Positive(t, sentLate, queue)
	}
}
