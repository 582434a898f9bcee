package match

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/coopkit/coopkit/internal/seeded"
	"github.com/coopkit/coopkit/signal"
)

func drawPool(t *rapid.T) Pool {
	p := signal.Playlist{
		Teams: rapid.Uint8Range(1, 3).Draw(t, "teams"), Bots: rapid.Bool().Draw(t, "bots"),
		PatienceMs:  1000 * rapid.Uint32Range(0, 20).Draw(t, "patience"),
		SkillWindow: rapid.Uint16Range(0, 50).Draw(t, "window"), SkillGrowth: rapid.Uint16Range(0, 10).Draw(t, "growth"),
	}
	p.Players = p.Teams * rapid.Uint8Range(1, 4).Draw(t, "size")
	p.MinPlayers = rapid.Uint8Range(1, p.Players).Draw(t, "fewest")
	return Pool{Key: fmt.Sprint(p), Playlist: p}
}

// model is what a queue should hold.
type model struct {
	tickets  map[ID]Ticket
	openings map[ID]Opening
}

func (m model) check(t *rapid.T, found Match, now time.Duration) {
	var tickets []Ticket
	var loads [signal.MaxMembers]int
	players := 0
	for _, place := range found.Places {
		ticket, queued := m.tickets[place.Ticket]
		require.True(t, queued, "a ticket was cancelled, or is in two matches")
		delete(m.tickets, place.Ticket)
		tickets, players = append(tickets, ticket), players+ticket.Players
		loads[place.Team] += ticket.Players
		require.Equal(t, tickets[0].Pool, ticket.Pool)
		require.Less(t, place.Team, int(ticket.Pool.Playlist.Teams))
	}
	oldest, playlist := tickets[0], tickets[0].Pool.Playlist
	within := func(a Ticket, skill int) bool {
		return max(a.Skill-skill, skill-a.Skill) <= oldest.Pool.window(now-a.Since)
	}
	if found.Running {
		o, team := m.openings[found.Opening], found.Places[0].Team
		require.Equal(t, o.Pool, oldest.Pool)
		require.LessOrEqual(t, players, int(o.Free[team]))
		require.True(t, within(oldest, o.Skill) && oldest.Shuns != found.Opening)
		o.Free[team] -= uint8(players)
		m.openings[found.Opening] = o
		return
	}
	require.True(t, slices.IsSortedFunc(tickets, func(a, b Ticket) int { return int((a.Since - b.Since).Milliseconds()) }))
	require.LessOrEqual(t, slices.Max(loads[:]), oldest.Pool.teamSize())
	require.True(t, slices.ContainsFunc(tickets, func(a Ticket) bool {
		return !slices.ContainsFunc(tickets, func(b Ticket) bool { return !within(a, b.Skill) })
	}), "no ticket has all the others in its window")
	if players < int(playlist.Players) {
		require.GreaterOrEqual(t, now-oldest.Since, oldest.Pool.patience())
		require.GreaterOrEqual(t, players, int(playlist.MinPlayers))
		require.True(t, playlist.Bots || slices.Min(loads[:playlist.Teams]) > 0)
	}
}

func TestEveryMatchKeepsTheRules(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pools := []Pool{drawPool(t), drawPool(t)}
		pools = append(pools, Pool{Key: "far", Playlist: pools[0].Playlist})
		q, m, now := &Queue{}, model{map[ID]Ticket{}, map[ID]Opening{}}, time.Duration(0)
		ids, skills := rapid.Map(rapid.IntRange(1, 400), idOf), rapid.IntRange(0, 200)
		forget := func(id ID) ID {
			delete(m.tickets, id)
			delete(m.openings, id)
			return id
		}
		t.Repeat(map[string]func(*rapid.T){
			"put": func(t *rapid.T) {
				pool := rapid.SampledFrom(pools).Draw(t, "pool")
				for _, id := range rapid.SliceOfN(ids, 1, 60).Draw(t, "ids") {
					ticket := Ticket{
						Pool: pool, Players: rapid.IntRange(1, pool.teamSize()).Draw(t, "players"), Skill: skills.Draw(t, "skill"),
						Since: now - time.Duration(rapid.IntRange(0, 3).Draw(t, "waited"))*time.Second, Shuns: ids.Draw(t, "shuns"),
					}
					m.tickets[forget(id)] = ticket
					q.Put(now, id, ticket)
				}
			},
			"offer": func(t *rapid.T) {
				id, o := forget(ids.Draw(t, "id")), Opening{Pool: rapid.SampledFrom(pools).Draw(t, "pool"), Skill: skills.Draw(t, "skill")}
				for team := range o.Pool.Playlist.Teams {
					o.Free[team] = uint8(rapid.IntRange(0, o.Pool.teamSize()).Draw(t, "free"))
				}
				m.openings[id] = o
				q.Offer(id, o)
			},
			"remove": func(t *rapid.T) { q.Remove(forget(ids.Draw(t, "id"))) },
			"work": func(t *rapid.T) {
				now += time.Duration(rapid.IntRange(0, 5000).Draw(t, "wait")) * time.Millisecond
				for _, found := range q.Work(now).Matches {
					m.check(t, found, now)
				}
			},
			"": func(t *rapid.T) { require.Equal(t, len(m.tickets), q.tickets) },
		})

		// Given time, bots strand nobody who is enough for a match.
		wholePass(q, now)
		wholePass(q, now+time.Hour)
		for id, ticket := range m.tickets {
			if p := ticket.Pool.Playlist; p.Bots && ticket.Players >= int(p.MinPlayers) {
				require.NotContains(t, q.entries, id)
			}
		}
		for _, id := range slices.Collect(maps.Keys(q.entries)) {
			q.Remove(id)
		}
		require.Empty(t, q.pools)
	})
}

// fits tries every way to fill the teams.
func fits(sizes []int, loads []int, teamSize int) bool {
	if slices.Min(loads) == teamSize {
		return true
	}
	if len(sizes) == 0 {
		return false
	}
	for team, load := range loads {
		if more := slices.Clone(loads); load+sizes[0] <= teamSize {
			if more[team] += sizes[0]; fits(sizes[1:], more, teamSize) {
				return true
			}
		}
	}
	return fits(sizes[1:], loads, teamSize)
}

func TestAPassLeavesNoFullMatchUnmade(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		teams, size := rapid.IntRange(1, 2).Draw(t, "teams"), rapid.IntRange(1, 4).Draw(t, "size")
		q := queueOf(poolOf(teams, size), rapid.SliceOfN(rapid.IntRange(1, size), 0, 12).Draw(t, "parties")...)
		wholePass(q, 0)
		var left []int
		for _, e := range q.entries {
			left = append(left, e.size)
		}
		require.False(t, fits(left, make([]int, teams), size), "%v", left)
	})
}
