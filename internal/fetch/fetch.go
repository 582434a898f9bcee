package fetch

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/internal/wire"
)

// Owner is the seat that a fetcher works for.
type Owner interface {
	// Go runs work that is too slow for a tick.
	Go(work func())
	// Offered asks for the player's consent, which [Fetcher.Accept] gives.
	Offered(missing []content.File, size int)
	Fetching(received, total int)
	Fetched(files, size int)
}

// Fetcher gets one set at a time.
type Fetcher struct {
	Owner Owner
	Cache load.Cache
	// Limit is the most bytes of a set that may differ from what the player has.
	Limit int

	job *job
	// requests numbers them, so that a reply to an earlier one is told apart.
	requests uint32
}

type job struct {
	hash  content.Hash
	have  *content.Set
	state state
	// done brings what follows from the work in the background.
	done chan func()

	listing []content.File
	// missing are the places in the listing of the files that have yet to come. The first batch of them are asked for.
	missing []int
	batch   int
	got     map[content.Hash][]byte
	// files and total are what was offered, and received the bytes of the batches so far.
	files, total, received int

	set *content.Set
	err error
}

type state uint8

const (
	// asking has a request to send, and awaiting has sent it.
	asking state = iota
	awaiting
	working
	offered
	finished
)

// Want returns the set of a hash once it is here, or why it cannot be had. Until then, call it on each
// tick, and send the host any request. Have is what the player has in its place.
func (f *Fetcher) Want(hash content.Hash, have *content.Set) (set *content.Set, request *wire.Fetch, err error) {
	if f.job == nil || f.job.hash != hash {
		f.job = &job{hash: hash, have: have, got: map[content.Hash][]byte{}, done: make(chan func(), 1)}
	}
	j := f.job
	select {
	case then := <-j.done:
		then()
	default:
	}
	switch {
	case j.err != nil:
		return nil, nil, fmt.Errorf("the host's content was refused: %w", j.err)
	case j.state == finished:
		f.job = nil
		f.Owner.Fetched(j.files, j.total)
		return j.set, nil, nil
	case j.state == asking:
		return nil, f.ask(), nil
	}
	return nil, nil, nil
}

// Cancel forgets the set that is wanted. What has come of it stays in the cache.
func (f *Fetcher) Cancel() { f.job = nil }

// Relink has a request that a link may have lost sent again.
func (f *Fetcher) Relink() {
	if j := f.job; j != nil && j.state == awaiting {
		j.state = asking
	}
}

// Accept is the player's consent to what was last offered.
func (f *Fetcher) Accept() {
	if j := f.job; j != nil && j.state == offered {
		j.state = asking
		f.Owner.Fetching(0, j.total)
	}
}

// Share returns how much has come, from 0 to 1.
func (f *Fetcher) Share() float64 {
	if j := f.job; j != nil && j.total > 0 {
		return float64(j.received) / float64(j.total)
	}
	return 0
}

func (f *Fetcher) ask() *wire.Fetch {
	j := f.job
	f.requests++
	request := &wire.Fetch{Number: f.requests, Set: j.hash}
	j.state, j.batch = awaiting, 0
	if j.listing == nil {
		return request
	}
	request.Files = make([]byte, (len(j.listing)+7)/8)
	size := 0
	for _, i := range j.missing {
		size += j.listing[i].Size
		if j.batch > 0 && size > batchSize {
			break
		}
		request.Files[i/8] |= 1 << (i % 8)
		j.batch++
	}
	return request
}

func (j *job) batchBytes() (size int) {
	for _, i := range j.missing[:j.batch] {
		size += j.listing[i].Size
	}
	return size
}

// MostReply is the size in bytes of the largest reply that may be on its way.
const MostReply = numberSize + max(MaxFile, maxListing)

// NoteProgress takes how much of a reply has come, in its bytes on the link.
func (f *Fetcher) NoteProgress(received, total int) {
	if j := f.job; j != nil && j.state == awaiting && j.listing != nil && received < total {
		f.Owner.Fetching(j.received+int(int64(j.batchBytes())*int64(received)/int64(total)), j.total)
	}
}

// Receive takes a reply, and keeps it.
func (f *Fetcher) Receive(reply []byte) {
	j := f.job
	if j == nil || j.state != awaiting || len(reply) < numberSize || binary.LittleEndian.Uint32(reply) != f.requests {
		return
	}
	reply = reply[numberSize:]
	if j.listing == nil {
		f.work(func(j *job) { j.err = f.survey(j, reply) })
	} else {
		f.work(func(j *job) { j.err = f.keep(j, reply) })
	}
}

// work changes a copy of the job in the background, since a cache may be slow. It makes the set once nothing is missing.
func (f *Fetcher) work(change func(*job)) {
	j := f.job
	j.state = working
	next := *j
	f.Owner.Go(func() {
		change(&next)
		if next.err == nil && len(next.missing) == 0 {
			next.err = next.assemble()
		}
		next.done <- func() { f.resume(j, next) }
	})
}

func (f *Fetcher) resume(j *job, next job) {
	surveyed := j.listing == nil
	*j = next
	switch {
	case j.err != nil:
	case j.set != nil:
		j.state = finished
	case surveyed:
		j.state = offered
		missing := make([]content.File, len(j.missing))
		for n, i := range j.missing {
			missing[n] = j.listing[i]
		}
		f.Owner.Offered(missing, j.total)
	default:
		j.state = asking
		f.Owner.Fetching(j.received, j.total)
	}
}

// survey reads the listing, and finds what neither the player nor its cache has.
func (f *Fetcher) survey(j *job, reply []byte) (err error) {
	if len(reply) > maxListing {
		return errListing
	}
	if j.listing, err = readListing(reply); err != nil {
		return err
	}
	if err := f.checkSizes(j); err != nil {
		return err
	}
	for i, file := range j.listing {
		if _, twin := j.got[file.Hash]; twin || j.have.Has(file) {
			continue
		}
		j.got[file.Hash] = f.Cache.Get(file.Hash)
		if file.Check(j.got[file.Hash]) != nil {
			j.missing = append(j.missing, i)
			j.files, j.total = j.files+1, j.total+file.Size
		}
	}
	return nil
}

// checkSizes counts what is cached too, or one such file under many names would fill the memory.
func (f *Fetcher) checkSizes(j *job) error {
	room := f.Limit
	for _, file := range j.listing {
		if j.have.Has(file) {
			continue
		}
		if file.Size > min(room, MaxFile) {
			limit := fmt.Errorf("its %d bytes pass the limit, which is %d for all that is fetched and %d for a file", file.Size, f.Limit, MaxFile)
			return &content.Error{File: file.Path(), Err: limit}
		}
		room -= file.Size
	}
	return nil
}

// keep checks the files of a batch, and caches them.
func (f *Fetcher) keep(j *job, reply []byte) error {
	for _, i := range j.missing[:j.batch] {
		file := j.listing[i]
		data := slices.Clone(reply[:min(len(reply), file.Size)])
		if err := file.Check(data); err != nil {
			return err
		}
		f.Cache.Put(file.Hash, data)
		j.got[file.Hash], reply = data, reply[file.Size:]
		j.received += file.Size
	}
	j.missing, j.batch = j.missing[j.batch:], 0
	return nil
}

func (j *job) assemble() (err error) {
	j.set, err = content.FromListing(j.listing, j.have, func(f content.File) []byte { return j.got[f.Hash] })
	if err == nil && j.set.Hash() != j.hash {
		return fmt.Errorf("its files have the hash %.12s, where the host has named %.12s", j.set.Hash(), j.hash)
	}
	return err
}
