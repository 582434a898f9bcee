package load

import (
	"crypto/sha256"
	"fmt"
)

// A flight is work that the first stage to ask for does, and the others wait for.
type flight struct {
	done  chan struct{}
	value any // of the type that the game chose
	err   error
}

type flightKey struct {
	format string
	digest [sha256.Size]byte
	goType any // a nil pointer to the result's type
}

// Decode reads a file as [Job.Bytes] does, and decodes it. Within one load, all who ask for the same
// bytes in the same format share one call of decode and its result, whatever the file is called.
func Decode[T any](j *Job, name, format string, decode func(data []byte) (T, error)) (value T, err error) {
	data, err := j.Bytes(name)
	if err != nil {
		return value, err
	}
	key := flightKey{format, sha256.Sum256(data), (*T)(nil)}
	result, err := j.share(key, func() (any, error) {
		return j.decodeOrRecall(name, key, func() (any, error) { return decode(data) })
	})
	if err != nil {
		return value, fmt.Errorf("decoding %q as %s: %w", name, format, err)
	}
	value, _ = result.(T) // a nil interface is the zero T
	return value, nil
}

func (j *Job) decodeOrRecall(name string, key flightKey, decode func() (any, error)) (value any, err error) {
	r, m := j.request, j.request.match
	var known bool
	m.locked(func() {
		value, known = m.keepsakes.decoded[key]
		if known {
			r.counts.KeptDecodes++
		} else {
			r.counts.Decoded++
		}
	})
	if known {
		return value, nil
	}
	value, err = decode()
	if err == nil && j.pack.keeps(name, key.digest) {
		m.locked(func() { m.keepsakes.decoded[key] = value })
	}
	return value, err
}

// share cannot starve the pool: a flight exists only while its stage is running.
func (j *Job) share(key flightKey, work func() (any, error)) (any, error) {
	r := j.request
	var f *flight
	shared := false
	r.match.locked(func() {
		f, shared = r.flights[key]
		if shared {
			r.counts.Shared++
			return
		}
		if r.flights == nil {
			r.flights = map[flightKey]*flight{}
		}
		f = &flight{done: make(chan struct{}), err: errExited}
		r.flights[key] = f
	})
	if !shared {
		defer close(f.done)
		f.err = guarded(func() (err error) {
			f.value, err = work()
			return err
		})
		return f.value, f.err
	}
	select {
	case <-f.done:
		return f.value, f.err
	case <-r.ctx.Done():
		return nil, r.ctx.Err()
	}
}
