package profiletest

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
)

// Subject is a kind of store, for [CheckStore].
type Subject struct {
	// New returns an empty store, and has t clean up after it.
	New func(t *testing.T) profile.Store
	// Restart ends a store as the death of its writers would, without a Release, and returns
	// one over the same data.
	Restart func(t *testing.T, store profile.Store) profile.Store
}

// CheckStore runs the contract of [profile.Store], and of [profile.Keeper] if it is one.
func CheckStore(t *testing.T, subject Subject) {
	if subject.New == nil || subject.Restart == nil {
		t.Fatal("the subject needs both New and Restart")
	}
	for _, clause := range []struct {
		name  string
		check func(*trial)
	}{
		{"a new profile is empty", newProfile},
		{"a lease has one holder", oneHolder},
		{"one of many gets the lease", oneOfMany},
		{"a fence stops a superseded writer", fences},
		{"a restart keeps the data and frees the lease", restart},
		{"a key counts once", keysCountOnce},
		{"a refused write changes nothing", refusals},
		{"a batch can be sent again", resend},
		{"edits keep what they do not know", edits},
		{"a long journal stays in order", longJournal},
		{"a wipe empties one profile", wipe},
		{"a crew checks ranks", crewRanks},
		{"a crew passes on and ends", crewEnds},
		{"a keeper swaps its secret", secrets},
	} {
		t.Run(clause.name, func(t *testing.T) { clause.check(&trial{T: t, subject: subject, store: subject.New(t)}) })
	}
}

// trial is one clause on one store.
type trial struct {
	*testing.T
	subject Subject
	store   profile.Store
	writers byte
}

// players are the contract's. The last one's key begins with ff ff, at the far end of a database.
var players = [...]profile.Secret{{1}, {2}, {3}, {0, 19, 247}}

var ann, bob, cat, dan = players[0].Key(), players[1].Key(), players[2].Key(), players[3].Key()

// Secrets returns those of the players that [CheckStore] acts as, for a store that has to prove their keys.
func Secrets() []profile.Secret { return slices.Clone(players[:]) }

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	// Printed, so that nil and empty are alike.
	if g, w := fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want); g != w && !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %.2000s, want %.2000s", what, g, w)
	}
}

func is(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("%s: got the error %v, want %v", what, got, want)
	}
}

type writer struct {
	*trial
	lease profile.Lease
	last  profile.Ticket
}

func (t *trial) acquire(player coop.PlayerKey, takeOver bool) *writer {
	t.Helper()
	t.writers++
	w := &writer{trial: t, lease: profile.Lease{Player: player, Writer: profile.WriterID{t.writers}}}
	w.renew(takeOver)
	return w
}

func (w *writer) renew(takeOver bool) {
	w.Helper()
	lease, err := w.store.Acquire(w.Context(), w.lease.Player, w.lease.Writer, takeOver)
	is(w.T, "Acquire", err, nil)
	w.lease = lease
}

func (w *writer) number(writes ...profile.Write) []profile.Write {
	for i := range writes {
		w.last++
		writes[i].Ticket = w.last
	}
	return writes
}

func (w *writer) send(batch []profile.Write, want ...profile.Verdict) {
	w.Helper()
	verdicts, err := w.store.Apply(w.Context(), w.lease, batch)
	is(w.T, "Apply", err, nil)
	for len(want) < len(batch) {
		want = append(want, profile.Applied)
	}
	same(w.T, "the verdicts", verdicts, want)
}

func (w *writer) write(write profile.Write, want ...profile.Verdict) {
	w.Helper()
	w.send(w.number(write), want...)
}

func (w *writer) load() profile.Snapshot {
	w.Helper()
	s, err := w.store.Load(w.Context(), w.lease, true)
	is(w.T, "Load", err, nil)
	return s
}

func (w *writer) has(coins int64) {
	w.Helper()
	same(w.T, "the balances", w.load().Balances, []profile.Move{{Item: "coins", Amount: coins}})
}

func pay(key profile.RowKey, coins int64, edits ...profile.Edit) profile.Write {
	return profile.Write{Row: profile.Row{Key: key, Moves: []profile.Move{{Item: "coins", Amount: coins}}}, Edits: edits}
}

var addOne = profile.Edit{Section: "s", Name: "n", Op: profile.OpAdd, Number: 1}

// counted is the entry after so many of addOne.
func counted(n byte) []profile.Entry {
	return []profile.Entry{{Section: "s", Name: "n", Value: []byte{2 * n}}}
}

func newProfile(t *trial) {
	t.acquire(bob, false).write(pay("k", 1, addOne))
	same(t.T, "the profile", t.acquire(ann, false).load(), profile.Snapshot{})
}

func oneHolder(t *trial) {
	first := t.acquire(ann, false)
	lease := first.lease
	first.renew(false)
	same(t.T, "the holder's lease, asked again", first.lease, lease)

	second := profile.Lease{Player: ann, Writer: profile.WriterID{99}}
	for range 2 {
		_, err := t.store.Acquire(t.Context(), ann, second.Writer, false)
		is(t.T, "a second writer", err, profile.ErrInUse)
		is(t.T, "its Release", t.store.Release(t.Context(), second), nil)
	}
	first.write(pay("k", 1))

	for range 2 {
		is(t.T, "Release", t.store.Release(t.Context(), first.lease), nil)
	}
	_, err := t.store.Apply(t.Context(), lease, first.number(pay("late", 1)))
	is(t.T, "a write after Release", err, profile.ErrSuperseded)
	same(t.T, "the next fence is higher", t.acquire(ann, false).lease.Fence > lease.Fence, true)
}

func oneOfMany(t *trial) {
	var group sync.WaitGroup
	var winners atomic.Int32
	for i := range byte(8) {
		group.Go(func() {
			if _, err := t.store.Acquire(t.Context(), ann, profile.WriterID{1 + i}, false); err == nil {
				winners.Add(1)
			} else if !errors.Is(err, profile.ErrInUse) {
				t.Error(err)
			}
		})
	}
	group.Wait()
	same(t.T, "the winners", winners.Load(), 1)
}

func fences(t *trial) {
	old := t.acquire(ann, false)
	sent := old.number(pay("a", 1, addOne), profile.Write{Edits: []profile.Edit{addOne}})
	old.send(sent)
	next := t.acquire(ann, true)
	sent = append(sent, old.number(pay("b", 10))...)
	_, err := t.store.Apply(t.Context(), old.lease, sent)
	is(t.T, "a stale Apply", err, profile.ErrSuperseded)
	_, err = t.store.Load(t.Context(), old.lease, false)
	is(t.T, "a stale Load", err, profile.ErrSuperseded)
	_, err = t.store.Acquire(t.Context(), ann, old.lease.Writer, false)
	is(t.T, "the superseded writer's Acquire", err, profile.ErrInUse)
	next.has(1)

	is(t.T, "Release", t.store.Release(t.Context(), next.lease), nil)
	old.renew(false)
	same(t.T, "the fence is higher", old.lease.Fence > next.lease.Fence, true)
	same(t.T, "the last ticket judged", old.load().Judged, 2)
	old.send(sent)
	old.has(11)
	same(t.T, "the entries", old.load().Entries, counted(2))
}

func restart(t *trial) {
	dead := t.acquire(ann, false)
	dead.write(pay("a", 5, addOne))
	want := dead.load()
	t.store, want.Judged = t.subject.Restart(t.T, t.store), 0
	unleased, err := t.store.Load(t.Context(), profile.Lease{Player: ann}, true)
	is(t.T, "a Load without a lease", err, nil)
	same(t.T, "the profile", unleased, want)
	w := t.acquire(ann, false)
	same(t.T, "the fence is higher", w.lease.Fence > dead.lease.Fence, true)
	w.write(pay("a", 5), profile.Duplicate)
}

func keysCountOnce(t *trial) {
	w := t.acquire(ann, false)
	w.send(w.number(pay("a", 5, addOne), pay("a", 5, addOne)), profile.Applied, profile.Duplicate)
	w.write(pay("a", 7, addOne), profile.Duplicate)
	w.has(5)
	same(t.T, "the entries", w.load().Entries, counted(1))
	t.acquire(bob, false).write(pay("a", 5))
}

func refusals(t *trial) {
	w := t.acquire(ann, false)
	w.write(pay("a", 5))
	want := w.load()
	buy := profile.Write{Row: profile.Row{Key: "buy", Moves: []profile.Move{{Item: "hat", Amount: 1}, {Item: "coins", Amount: -6}}}, Edits: []profile.Edit{addOne}}
	w.write(buy, profile.Overdrawn)
	w.write(pay("much", math.MaxInt64), profile.OverLimit)
	w.write(pay("little", math.MinInt64), profile.Overdrawn)
	w.write(pay("", 1), profile.Malformed)
	w.write(pay("b", 1, profile.Edit{Section: "s\x00", Name: "n", Op: profile.OpAdd}), profile.Malformed)
	w.write(pay("b", 1, profile.Edit{Section: "s", Name: "n", Op: 99}), profile.Malformed)
	want.Judged = w.last
	same(t.T, "the profile", w.load(), want)

	w.send(w.number(pay("b", 1), buy))
	same(t.T, "the balances", w.load().Balances, []profile.Move{{Item: "hat", Amount: 1}})
}

func resend(t *trial) {
	w := t.acquire(ann, false)
	found := profile.CrewOp{Kind: profile.CrewFound, Crew: profile.CrewID{1}, Actor: ann, Name: "Owls"}
	batch := w.number(pay("early", -1), pay("a", 5), profile.Write{Edits: []profile.Edit{addOne}}, profile.Write{Crew: &found})
	w.send(batch, profile.Overdrawn)
	w.send(batch, profile.Overdrawn)
	longer := slices.Concat(batch, w.number(pay("b", 2, addOne)))
	w.send(longer, profile.Overdrawn)
	w.send(batch[:1], profile.Overdrawn) // a call that was given up on may arrive late
	w.send(longer, profile.Overdrawn)
	w.has(7)
	same(t.T, "the entries", w.load().Entries, counted(2))
}

func edits(t *trial) {
	w := t.acquire(ann, false)
	put := func(section profile.SectionID, name, value string) profile.Edit {
		return profile.Edit{Section: section, Name: name, Op: profile.OpPut, Value: []byte(value)}
	}
	large := string(make([]byte, profile.MaxValue))
	w.write(profile.Write{Edits: []profile.Edit{put("s.x", "é", large), put("s", "n", "\x02newer"), put("s", "gone", "x")}})
	w.write(profile.Write{Edits: []profile.Edit{addOne, put("s", "gone", ""), put("s", "never", "")}})
	same(t.T, "the entries", w.load().Entries, []profile.Entry{
		{Section: "s", Name: "n", Value: []byte("\x04newer")}, {Section: "s.x", Name: "é", Value: []byte(large)},
	})
}

func longJournal(t *trial) {
	w := t.acquire(dan, false)
	var rows []profile.Row
	digests := map[profile.Digest]int{}
	for range 3 {
		var batch []profile.Write
		for range 100 {
			write := pay(profile.RowKey(fmt.Sprint("row ", len(rows))), 1)
			batch, rows = append(batch, write), append(rows, write.Row)
			digests[write.Row.Key.Digest()] = 1
		}
		w.send(w.number(batch...))
	}
	same(t.T, "the journal", w.load().Journal, rows)
	s, err := t.store.Load(t.Context(), w.lease, false)
	is(t.T, "Load", err, nil)
	got := map[profile.Digest]int{}
	for _, d := range s.Digests {
		got[d]++
	}
	same(t.T, "the digests", got, digests)
}

func wipe(t *trial) {
	w, other := t.acquire(ann, false), t.acquire(bob, false)
	other.write(pay("a", 9))
	w.write(pay("a", 5, addOne))
	batch := w.number(pay("b", 1), profile.Write{Wipe: true}, pay("a", 2))
	w.send(batch)
	w.send(batch)
	w.has(2)
	same(t.T, "the journal", w.load().Journal, []profile.Row{batch[2].Row})
	same(t.T, "the entries", len(w.load().Entries), 0)
	other.has(9)
}

func secrets(t *trial) {
	if _, ok := t.store.(profile.Keeper); !ok {
		t.Skip("the store is no keeper")
	}
	swap := func(old, next, want profile.Secret) {
		t.Helper()
		kept, err := t.store.(profile.Keeper).SwapSecret(t.Context(), old, next)
		is(t.T, "SwapSecret", err, nil)
		same(t.T, "the secret", kept[:], want[:])
	}
	none, first, second := profile.Secret{}, profile.Secret{1}, profile.Secret{2}
	swap(none, none, none)
	swap(none, first, first)
	swap(none, second, first)
	t.store = t.subject.Restart(t.T, t.store)
	swap(none, none, first)
	swap(first, second, second)
}
