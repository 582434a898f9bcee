package match

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
)

func idOf(n int) (id ID) {
	binary.BigEndian.PutUint32(id[:], uint32(n))
	return id
}

func numberOf(id ID) int { return int(binary.BigEndian.Uint32(id[:])) }

// wholePass works from a time until a pass is through, or none can begin.
func wholePass(q *Queue, now time.Duration) (all Results) {
	for first := true; first || q.midPass(); first = false {
		now = max(now, q.due)
		r := q.Work(now)
		all.Matches, all.Progress = append(all.Matches, r.Matches...), append(all.Progress, r.Progress...)
	}
	return all
}

func poolOf(teams, size int) Pool {
	return Pool{Playlist: signal.Playlist{Teams: uint8(teams), Players: uint8(teams * size), PatienceMs: 3_600_000, MinPlayers: 1, SkillWindow: 100, SkillGrowth: 10}}
}

// queueOf numbers parties of those sizes from 1, the oldest first.
func queueOf(pool Pool, sizes ...int) *Queue {
	q := &Queue{}
	for i, size := range sizes {
		q.Put(0, idOf(i+1), Ticket{Pool: pool, Players: size, Since: time.Duration(i)})
	}
	return q
}

// teamsOf lists each match's teams' tickets.
func teamsOf(r Results) (matches [][][]int) {
	for _, m := range r.Matches {
		var teams [][]int
		for _, p := range m.Places {
			for len(teams) <= p.Team {
				teams = append(teams, nil)
			}
			teams[p.Team] = append(teams[p.Team], numberOf(p.Ticket))
		}
		matches = append(matches, teams)
	}
	return matches
}

func TestPartiesAreFittedWholeAndTheOldestFirst(t *testing.T) {
	for name, test := range map[string]struct {
		queue *Queue
		want  [][][]int
	}{
		"in order":                    {queueOf(poolOf(1, 2), 1, 1, 1, 1, 1), [][][]int{{{1, 2}}, {{3, 4}}}},
		"past one who does not fit":   {queueOf(poolOf(1, 4), 1, 2, 2), [][][]int{{{2, 3}}}},
		"past many who do not fit":    {queueOf(poolOf(1, 4), 3, 2, 3, 3, 1), [][][]int{{{1, 5}}}},
		"on teams":                    {queueOf(poolOf(2, 3), 1, 1, 3, 1), [][][]int{{{1, 2, 4}, {3}}}},
		"not if one must be split up": {queueOf(poolOf(2, 3), 2, 2, 2), nil},
	} {
		assert.Equal(t, test.want, teamsOf(wholePass(test.queue, 0)), name)
	}
}

func TestAgeCountsForMoreThanSkillWithinTheWindow(t *testing.T) {
	q := &Queue{}
	for i, skill := range []int{500, 590, 501} {
		q.Put(0, idOf(i+1), Ticket{Pool: poolOf(1, 2), Players: 1, Skill: skill, Since: time.Duration(i)})
	}
	assert.Equal(t, [][][]int{{{1, 2}}}, teamsOf(wholePass(q, 0)))
}

func TestTheWindowWidensWithWaiting(t *testing.T) {
	q := queueOf(poolOf(1, 2), 1)
	q.Put(0, idOf(2), Ticket{Pool: poolOf(1, 2), Players: 1, Skill: 200, Since: 5 * time.Second})
	assert.Empty(t, wholePass(q, 9*time.Second).Matches)
	assert.Len(t, wholePass(q, 10*time.Second).Matches, 1)
}

func TestPatienceSettlesForEvenTeamsThatAreNotEmpty(t *testing.T) {
	pool := poolOf(2, 3)
	q := queueOf(pool, 2)
	assert.Equal(t, Results{Progress: []Progress{{idOf(1), 2}}}, wholePass(q, time.Hour))
	assert.Empty(t, wholePass(q, time.Hour), "progress is told once")

	q = queueOf(pool, 1, 1, 1, 1)
	assert.Empty(t, wholePass(q, time.Hour-time.Second).Matches)
	assert.Equal(t, [][][]int{{{1, 3}, {2, 4}}}, teamsOf(wholePass(q, time.Hour)))

	pool.Playlist.Bots = true
	assert.Len(t, wholePass(queueOf(pool, 2), time.Hour).Matches, 1)
}

func TestOpeningsComeBeforeNewMatches(t *testing.T) {
	pool := poolOf(2, 2)
	q := queueOf(pool, 2, 1, 1)
	q.Put(0, idOf(2), Ticket{Pool: pool, Players: 1, Since: 1, Shuns: idOf(9)})
	q.Offer(idOf(9), Opening{Pool: pool, Free: [signal.MaxMembers]uint8{1, 2}})
	assert.Equal(t, []Match{
		{Places: []Place{{idOf(1), 1}}, Running: true, Opening: idOf(9)},
		{Places: []Place{{idOf(3), 0}}, Running: true, Opening: idOf(9)},
	}, wholePass(q, 0).Matches)
	assert.Len(t, q.entries, 1)
}

func TestASliceIsShortAndAnEmptyQueueRests(t *testing.T) {
	q := &Queue{}
	for i := range 1000 {
		q.Put(0, idOf(i), Ticket{Pool: poolOf(1, 2), Players: 1})
	}
	matches := 0
	for at, waits := q.Next(); waits; at, waits = q.Next() {
		assert.Empty(t, q.Work(at-1))
		found := len(q.Work(at).Matches)
		require.LessOrEqual(t, found, 16)
		matches += found
	}
	assert.Equal(t, 500, matches)
	assert.Empty(t, q.pools)
}

// blocking is a party of one, who has blocked some others.
func blocking(self signal.Tag, blocked ...signal.Tag) []Member {
	return []Member{{Tag: self, Blocked: signal.NewTags(blocked)}}
}

func TestBlocksKeepPartiesApart(t *testing.T) {
	for name, test := range map[string]struct {
		pool   Pool
		blocks map[int][]signal.Tag
		want   [][][]int
	}{
		"the older has blocked":   {poolOf(1, 2), map[int][]signal.Tag{1: {2}}, [][][]int{{{1, 3}}, {{2, 4}}}},
		"the younger has":         {poolOf(1, 2), map[int][]signal.Tag{2: {1}}, [][][]int{{{1, 3}}, {{2, 4}}}},
		"also as opponents":       {poolOf(2, 1), map[int][]signal.Tag{1: {2, 3}}, [][][]int{{{1}, {4}}, {{2}, {3}}}},
		"two of the companions":   {poolOf(1, 3), map[int][]signal.Tag{3: {2}}, [][][]int{{{1, 2, 4}}}},
		"the oldest blocks all":   {poolOf(1, 3), map[int][]signal.Tag{1: {2, 3, 4}}, [][][]int{{{2, 3, 4}}}},
		"a match that needs both": {poolOf(1, 4), map[int][]signal.Tag{4: {2}}, nil},
	} {
		q := &Queue{}
		for n := 1; n <= 4; n++ {
			q.Put(0, idOf(n), Ticket{Pool: test.pool, Players: 1, Since: time.Duration(n), Members: blocking(signal.Tag(n), test.blocks[n]...)})
		}
		assert.Equal(t, test.want, teamsOf(wholePass(q, 0)), name)
	}
}

func TestABlockHoldsForAnOpeningUntilItIsLifted(t *testing.T) {
	q, pool := &Queue{}, poolOf(1, 4)
	put := func(n int, blocked ...signal.Tag) {
		q.Put(0, idOf(n), Ticket{Pool: pool, Players: 1, Since: time.Duration(n), Members: blocking(signal.Tag(n), blocked...)})
	}
	q.Offer(idOf(9), Opening{Pool: pool, Free: [signal.MaxMembers]uint8{3}, Members: blocking(9, 1)})
	put(1)
	put(2)
	put(3, 2)
	assert.Equal(t, [][][]int{{{2}}}, teamsOf(wholePass(q, 0)), "one who has just been sent there counts too")
	put(3)
	assert.Equal(t, [][][]int{{{3}}}, teamsOf(wholePass(q, 0)))
}
