package rtc

import "time"

// A backlog is stale once it is both this old and this large. Age alone would mistake a slow
// page for a slow link, since a browser tells what it has sent only between tasks. Size alone
// would cut off one tick's burst.
const (
	staleAfter = 50 * time.Millisecond
	staleBytes = 512
)

// backlog watches the unreliable messages that a browser has yet to send. Under heavy loss its
// congestion control, which cannot be tuned, sends less than a run does. Each packet of a run
// repeats what is not acked, so it is better to drop some than to have all wait for seconds.
type backlog struct {
	// total counts the bytes admitted. The message that is being timed ends at mark.
	total, mark uint64
	markedAt    time.Time
}

// admit reports whether to send a message behind so many unsent bytes.
func (b *backlog) admit(size, unsent uint64, now time.Time) bool {
	markIsSent := b.total-b.mark >= unsent
	if !markIsSent && unsent >= staleBytes && now.Sub(b.markedAt) >= staleAfter {
		return false
	}
	b.total += size
	if markIsSent {
		b.mark, b.markedAt = b.total, now
	}
	return true
}
