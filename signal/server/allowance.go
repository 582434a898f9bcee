package server

import (
	"container/list"
	"time"
)

// maxAllowances bounds a table of allowances, at about 12 MiB. To have one of its own
// forgotten, a guesser must first guess this many times.
const maxAllowances = 1 << 16

// allowances is a token bucket for each key, which holds a minute's tokens. It keeps only
// those that are not full. Unlike a rate.Limiter, it can give a token back.
type allowances[K comparable] struct {
	tokenTime time.Duration
	by        map[K]*list.Element
	order     *list.List // of *allowance[K], the last used last
}

type allowance[K comparable] struct {
	key    K
	fullAt time.Duration
}

func newAllowances[K comparable](perMinute int) allowances[K] {
	return allowances[K]{time.Minute / time.Duration(perMinute), map[K]*list.Element{}, list.New()}
}

// has reports whether a key has a token left.
func (a allowances[K]) has(key K, now time.Duration) bool {
	return a.fullAt(key, now)+a.tokenTime <= now+time.Minute
}

// take reports whether there was a token to take. It runs up no debt.
func (a allowances[K]) take(key K, now time.Duration) bool {
	if !a.has(key, now) {
		return false
	}
	a.set(key, a.fullAt(key, now)+a.tokenTime, now)
	return true
}

func (a allowances[K]) giveBack(key K, now time.Duration) {
	a.set(key, a.fullAt(key, now)-a.tokenTime, now)
}

// suspend leaves a key without a token for a minute.
func (a allowances[K]) suspend(key K, now time.Duration) {
	a.set(key, now+2*time.Minute-a.tokenTime, now)
}

func (a allowances[K]) fullAt(key K, now time.Duration) time.Duration {
	if e := a.by[key]; e != nil {
		return max(now, e.Value.(*allowance[K]).fullAt)
	}
	return now
}

func (a allowances[K]) set(key K, fullAt, now time.Duration) {
	if e := a.by[key]; e != nil {
		a.remove(e)
	}
	if fullAt > now {
		a.forget(now)
		a.by[key] = a.order.PushBack(&allowance[K]{key, fullAt})
	}
}

// forget drops those that are full again, and makes room for one more.
func (a allowances[K]) forget(now time.Duration) {
	for e := a.order.Front(); e != nil; e = a.order.Front() {
		if len(a.by) < maxAllowances && e.Value.(*allowance[K]).fullAt > now {
			return
		}
		a.remove(e)
	}
}

func (a allowances[K]) remove(e *list.Element) {
	delete(a.by, a.order.Remove(e).(*allowance[K]).key)
}
