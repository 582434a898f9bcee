package lockstep

import "fmt"

// These bound the commands of one player that wait for a step: their number, and their size in bytes.
const (
	MaxBacklog     = 1024
	MaxBacklogSize = 4 << 20
)

// ErrBacklog says that too many commands wait for a step to take one more.
var ErrBacklog = fmt.Errorf("too many commands wait for a step: the limit is %d, of %d bytes together", MaxBacklog, MaxBacklogSize)

// Backlog measures the commands of one player that wait for a step.
type Backlog struct{ Count, Size int }

// Add counts one more, unless that would pass a limit.
func (b *Backlog) Add(size int) (fits bool) {
	fits = b.Count < MaxBacklog && b.Size+size <= MaxBacklogSize
	if fits {
		b.Count++
		b.Size += size
	}
	return fits
}

// Refuse returns the [ErrBacklog] of a command that did not fit.
func (b *Backlog) Refuse(size int) error {
	return fmt.Errorf("%w; %d of %d bytes wait, and this one takes %d", ErrBacklog, b.Count, b.Size, size)
}

func backlogOf(q *actions) Backlog {
	b := Backlog{Count: q.len()}
	for n := q.first; n != q.next; n++ {
		b.Size += len(q.at(n).data)
	}
	return b
}
