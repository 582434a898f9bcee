package profile_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/testing/profiletest"
)

// model is a profile that nothing happens to, beside a real one on a store that fails.
type model struct {
	db    *profiletest.DB
	store *profiletest.Store
	p     *profile.Profile

	rows        []profile.Row
	tickets     []profile.Ticket
	steps, pity int64
	// marks has the counters as they were after each change since the last flush.
	stepMarks, pityMarks map[int64]bool
}

func (m *model) coins() (sum int64) {
	for _, row := range m.rows {
		sum += row.Moves[0].Amount
	}
	return sum
}

func (m *model) open(t *rapid.T) {
	m.store = profiletest.NewStoreOn(m.db)
	p, err := profile.Open(context.Background(), m.store, profile.Options{Secret: ann, Outbox: 8})
	require.NoError(t, err)
	m.p, m.tickets = p, make([]profile.Ticket, len(m.rows))
}

func (m *model) mark() { m.stepMarks[m.steps], m.pityMarks[m.pity] = true, true }

func (m *model) forget() {
	m.stepMarks, m.pityMarks = map[int64]bool{}, map[int64]bool{}
	m.mark()
}

func (m *model) post(t *rapid.T) {
	key := profile.RowKey(fmt.Sprint(rapid.IntRange(0, 40).Draw(t, "key")))
	amount, hit := rapid.Int64Range(-20, 20).Draw(t, "amount"), rapid.Bool().Draw(t, "hit")
	changes := []profile.Change{coins(max(amount, 0)), spend(max(-amount, 0)), profile.CountRun()}
	if hit {
		changes = append(changes, profile.Hit("chest"))
	}
	var want error
	stats := m.p.Stats()
	switch {
	case m.coins()+amount < 0:
		want = profile.ErrInsufficient
	case amount < 0 && stats.Superseded:
		want = profile.ErrSuperseded
	case stats.Waiting >= 8:
		want = profile.ErrFull
	}
	for _, row := range m.rows {
		if row.Key == key {
			want = profile.ErrDuplicate
		}
	}
	ticket, err := m.p.Post(key, changes...)
	require.ErrorIs(t, err, want)
	if err != nil {
		return
	}
	m.rows = append(m.rows, profile.Row{Key: key, Moves: []profile.Move{{Item: "coins", Amount: amount}}})
	if m.tickets = append(m.tickets, ticket); hit {
		m.pity = 0
		m.mark()
	}
}

func (m *model) save(t *rapid.T) {
	n := rapid.Int64Range(-3, 3).Draw(t, "n")
	var change profile.Change
	switch rapid.IntRange(0, 3).Draw(t, "what") {
	case 0:
		change, m.steps = profile.Count("steps", n), m.steps+n
	case 1:
		change, m.steps = profile.Best("steps", n), max(m.steps, n)
	case 2:
		change, m.pity = profile.Miss("chest"), m.pity+1
	default:
		change, m.pity = profile.Hit("chest"), 0
	}
	require.NoError(t, m.p.Save(change))
	m.mark()
}

func (m *model) fault(t *rapid.T) {
	pattern := rapid.SliceOfN(rapid.SampledFrom([]profiletest.Fault{
		profiletest.NoFault, profiletest.FailBefore, profiletest.FailAfter, profiletest.Stall,
	}), 1, 4).Draw(t, "faults")
	m.store.SetFaults(func(c profiletest.Call) profiletest.Fault { return pattern[c.Number%len(pattern)] })
}

// visit has another writer hold the lease for a while.
func (m *model) visit(t *rapid.T) {
	other, err := profile.Open(context.Background(), profiletest.NewStoreOn(m.db), profile.Options{Secret: ann, TakeOver: true})
	require.NoError(t, err)
	pass(time.Duration(rapid.IntRange(0, 40).Draw(t, "seconds")) * time.Second)
	require.NoError(t, other.Close())
}

func (m *model) flush(t *rapid.T) {
	m.store.SetFaults(nil)
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	require.NoError(t, m.p.Flush(ctx))
	m.forget()
}

// crash may cost the newest rows, but none that settled, and leaves counters as they once were.
func (m *model) crash(t *rapid.T) {
	m.store.Crash()
	require.ErrorIs(t, m.p.Close(), profiletest.ErrInjected)
	dead, tickets := m.p, m.tickets
	m.open(t)
	rows, err := m.p.Journal(context.Background())
	require.NoError(t, err)
	require.Equal(t, fmt.Sprint(m.rows[:len(rows)]), fmt.Sprint(rows))
	for _, lost := range tickets[len(rows):] {
		settled, _ := dead.Settled(lost)
		require.False(t, settled)
	}
	m.rows, m.tickets = rows, m.tickets[:len(rows)]
	m.steps, m.pity = m.p.Counter("steps"), m.p.Pity("chest")
	require.True(t, m.stepMarks[m.steps] && m.pityMarks[m.pity], "%d and %d are not among %v and %v", m.steps, m.pity, m.stepMarks, m.pityMarks)
	m.forget()
}

func (m *model) check(t *rapid.T) {
	pass(0)
	require.Equal(t, []int64{m.coins(), int64(len(m.rows)), m.steps, m.pity},
		[]int64{m.p.Balance("coins"), m.p.Runs(), m.p.Counter("steps"), m.p.Pity("chest")})
	require.Empty(t, m.p.SetAside())
}

func TestAProfileFollowsItsModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			m := &model{db: &profiletest.DB{}}
			m.open(t)
			m.forget()
			defer func() { _ = m.p.Close() }()
			t.Repeat(map[string]func(*rapid.T){
				"post": m.post, "post again": m.post, "save": m.save, "save again": m.save,
				"": m.check, "fault": m.fault, "visit": m.visit, "flush": m.flush, "crash": m.crash,
				"refresh": func(*rapid.T) { m.p.Refresh() },
				"wait":    func(t *rapid.T) { pass(time.Duration(rapid.IntRange(1, 40_000).Draw(t, "ms")) * time.Millisecond) },
			})
			m.flush(t)
			m.crash(t)
			m.check(t)
		})
	})
}
