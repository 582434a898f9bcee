package lockstep

// ring is a queue whose items are numbered from first up to next. A dropped
// item's memory is handed out again, so a ring in steady use never allocates.
// Its owner bounds its length.
type ring[N ~uint32, T any] struct {
	items       []T
	first, next N
}

func (r *ring[N, T]) len() int { return int(r.next - r.first) }

func (r *ring[N, T]) at(n N) *T { return &r.items[int(n&N(len(r.items)-1))] }

// push adds item number next, and returns it holding stale values.
func (r *ring[N, T]) push() *T {
	if r.len() == len(r.items) {
		old := *r
		r.items = make([]T, max(8, 2*len(old.items)))
		for n := r.first; n != r.next; n++ {
			*r.at(n) = *old.at(n)
		}
	}
	r.next++
	return r.at(r.next - 1)
}

func (r *ring[N, T]) dropBefore(n N) { r.first = max(r.first, min(n, r.next)) }
