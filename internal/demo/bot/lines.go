package bot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/progress"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

// lineOf returns the line for an event of the client, if it has one. Scripts rely on the
// names of the fields, which docs/reference/coopdemo.md lists.
func lineOf(e coop.Event) (Line, bool) {
	var l Line
	switch e := e.(type) {
	case coop.Lobby:
		l = lobbyLine(e)
	case coop.Loading:
		l = loadingLine(e)
	case coop.Searching:
		seconds := int(e.Waited / time.Second)
		l = newLine(e, "searching", object{{"seconds", seconds}, {"found", e.Found}, {"players", e.Players}},
			"searching for %d s: %d of %d players", seconds, e.Found, e.Players)
		if e.Reconnecting {
			l.Text += "; the server is lost"
		}
	case coop.Matched:
		l = newLine(e, "matched", object{{"team", e.Team}, {"running", e.Running}}, "found a match")
		if e.Running {
			l.Text = "found an open slot in a run under way"
		}
	case coop.Started:
		l = newLine(e, "started", object{{"slot", slotNumber(e.Slot)}, {"slots", listed(e.Slots)}, {"step", e.Step}}, "step %d: started in slot %d", e.Step, e.Slot)
		if e.Slot == rules.NoSlot {
			l.Text = fmt.Sprintf("step %d: watching", e.Step)
		}
	case coop.ContentOffered:
		l = offeredLine(e)
	case coop.Fetching:
		l = newLine(e, "fetching", object{{"received", e.Received}, {"total", e.Total}}, "fetching: %d of %d bytes", e.Received, e.Total)
	case coop.Fetched:
		l = newLine(e, "fetched", object{{"files", e.Files}, {"bytes", e.Bytes}}, "playing with the host's content; files fetched: %d, of %d bytes", e.Files, e.Bytes)
	case coop.Paced:
		l = newLine(e, "paced", object{{"pace", e.Pace}, {"step", e.Step}}, "step %d: the pace is %d%%", e.Step, e.Pace)
	case coop.Notice:
		l = newLine(e, "notice", object{{"text", e.Text}}, "the server says: %s", e.Text)
	case coop.Hashed:
		l = hashLine(e)
	case coop.Saved:
		l = newLine(e, "saved", object{{"step", e.Step}, {"hash", e.Hash.String()}}, "step %d: saved", e.Step)
	case coop.SaveFailed:
		l = newLine(e, "saveFailed", object{{"message", e.Err.Error()}}, "%v", e.Err)
	case coop.Waiting:
		l = newLine(e, "waiting", object{{"waitingFor", listed(e.For)}, {"choosing", listed(e.Choosing)}},
			"waiting for slots %v; choosing: %v", e.For, e.Choosing)
	case coop.Migrated:
		host := slotNumber(e.Host)
		l = newLine(e, "migrated", object{{"host", host}, {"step", e.Step}}, "step %d: slot %d is the host now", e.Step, host)
		if e.Host == rules.NoSlot {
			l.Text = fmt.Sprintf("step %d: the host is now one with no slot", e.Step)
		}
	case coop.Reconnecting:
		l = newLine(e, "reconnecting", object{{"lost", e.Lost}}, "connected again")
		if e.Lost {
			l.Text = "reconnecting..."
		}
	case coop.Syncing:
		l = newLine(e, "syncing", object{{"received", e.Received}, {"total", e.Total}}, "snapshot: %d of %d bytes", e.Received, e.Total)
	case coop.Resynced:
		l = newLine(e, "resynced", object{{"from", e.From}, {"to", e.To}}, "a snapshot took the run from step %d to %d", e.From, e.To)
	case coop.Desynced:
		l = desyncedLine(e)
	case coop.Run:
		l = gameLine(e.Event, e.Step)
	}
	return l, l.event != ""
}

func gameLine(e rules.Event, step rules.Step) Line {
	switch e := e.(type) {
	case demo.Left:
		return newLine(e, "left", object{{"slot", e.Slot}, {"step", step}, {"name", e.Name}, {"final", e.Final}},
			"step %d: %s left slot %d", step, e.Name, e.Slot)
	case demo.Joined:
		return newLine(e, "joined", object{{"slot", e.Slot}, {"step", step}, {"name", e.Name}, {"returning", e.Returning}},
			"step %d: %s entered slot %d", step, e.Name, e.Slot)
	case demo.RoundChanged:
		return roundLine(e, step)
	}
	return Line{}
}

// slotNumber gives a spectator -1.
func slotNumber(slot rules.Slot) int {
	if slot == rules.NoSlot {
		return -1
	}
	return int(slot)
}

// listed keeps an empty list from becoming null.
func listed(slots []rules.Slot) []rules.Slot { return append([]rules.Slot{}, slots...) }

func lobbyLine(e coop.Lobby) Line {
	players := []object{}
	var texts []string
	for _, p := range e.Players {
		players = append(players, object{{"name", p.Name}, {"pick", p.Pick}, {"linked", p.Linked}, {"matches", p.Compatible}, {"key", progress.KeyText(p.Key)}})
		remark := cmp.Or(p.Pick, "no pick")
		if !p.Linked {
			remark += ", linking"
		} else if !p.Compatible {
			remark += ", other content"
		}
		texts = append(texts, fmt.Sprintf("%s (%s)", p.Name, remark))
	}
	return newLine(e, "lobby", object{{"code", e.Code}, {"players", players}, {"canStart", e.CanStart}}, "room %s: %s", e.Code, cmp.Or(strings.Join(texts, ", "), "nobody yet"))
}

func loadingLine(e coop.Loading) Line {
	players := []object{}
	var texts []string
	for _, p := range e.Players {
		players = append(players, object{{"name", p.Name}, {"progress", p.Progress}, {"ready", p.Ready}, {"stage", p.Stage}})
		texts = append(texts, strings.TrimSpace(fmt.Sprintf("%s %.0f%% %s", p.Name, 100*p.Progress, p.Stage)))
	}
	return newLine(e, "loading", object{{"players", players}}, "loading: %s", strings.Join(texts, ", "))
}

func offeredLine(e coop.ContentOffered) Line {
	var paths []string
	for _, file := range e.Files {
		paths = append(paths, file.Path())
	}
	return newLine(e, "offered", object{{"paths", paths}, {"bytes", e.Bytes}}, "the host has %d bytes to fetch: %s", e.Bytes, strings.Join(paths, ", "))
}

func hashLine(e coop.Hashed) Line {
	return newLine(e, "hash", object{{"step", e.Step}, {"hash", e.Hash.String()}}, "step %d: hash %s", e.Step, e.Hash)
}

func roundLine(e demo.RoundChanged, step rules.Step) Line {
	text, reason := e.Change, e.Reason.String()
	if reason != "" {
		text += " (" + reason + ")"
	}
	ranking := []object{}
	for _, r := range e.Ranking {
		ranking = append(ranking, object{{"place", r.Place}, {"slot", r.Slot}, {"slain", r.Slain}, {"completed", r.Finish > 0}, {"points", r.Points}, {"total", r.Total}})
		text += fmt.Sprintf("; %d. slot %d +%d = %d", r.Place, r.Slot, r.Points, r.Total)
	}
	players := listed(slices.Collect(e.Players.All()))
	fields := object{{"change", e.Change}, {"number", e.Number}, {"step", step}, {"players", players}, {"reason", reason}, {"ranking", ranking}}
	return newLine(e, "round", fields, "step %d: round %d %s", step, e.Number, text)
}

// desyncedLine is for a desync that the run goes on from, or that a replay tells of.
func desyncedLine(e coop.Desynced) Line {
	l := newLine(e, "desynced", desyncFields(&e.Report), "step %d: a desync; odd slots: %v", e.Step, e.Odd())
	l.Report = &e.Report
	return l
}

func desyncFields(r *replay.Report) object {
	fields := []string{}
	if r.Comparison != nil {
		for _, f := range r.Comparison.Fields {
			fields = append(fields, f.String())
		}
	}
	return object{{"step", r.Step}, {"odd", listed(r.Odd())}, {"earliest", r.Earliest}, {"latest", r.Latest}, {"fields", fields}}
}

func failedLine(e coop.Failed) Line {
	fields := object{{"reason", e.Reason}, {"message", e.Message}}
	if e.Cause != "" {
		fields = append(fields, object{{"cause", e.Cause}}...)
	}
	l := newLine(e, "failed", fields, "failed (%s): %s", e.Reason, e.Message)
	if e.Desync != nil {
		l.Report = &e.Desync.Report
		l.fields = slices.Concat(fields, desyncFields(l.Report))
	}
	return l
}

// Ended is the end of a run whose hashes agreed.
type Ended struct {
	Step    rules.Step `json:"step"`
	Hash    string     `json:"hash"`
	Stats   Stats      `json:"stats"`
	Slot    int        `json:"slot"`
	Name    string     `json:"name"`
	Outcome string     `json:"outcome"`
	// CutOff is for a replay that was never closed.
	CutOff bool `json:"cutOff,omitempty"`
}

func (e Ended) line() Line {
	return newLine(e, "ended", e, "%s after %d steps: hash %s (%v)", e.Outcome, e.Step, e.Hash, e.Stats)
}

func earnedLine(pay progress.Payout, profile progress.Summary, others []progress.Other) Line {
	text := fmt.Sprintf("earned %d xp and %d coins", pay.XP, pay.Coins)
	if pay.Challenge > 0 {
		text += fmt.Sprintf(", %d of them for the day's challenge", pay.Challenge)
	}
	switch pay.Status {
	case progress.Saved:
		text += " (saved)"
	case progress.PaidBefore:
		text = "this run has paid before"
	case progress.Saving:
		text += " (not saved yet)"
	default:
		text += " (not saved)"
	}
	text += fmt.Sprintf(": rank %d, %d xp, %d coins; the challenge is %s", profile.Rank, profile.XP, profile.Coins, profile.Challenge.State)
	for _, other := range others {
		text += fmt.Sprintf("; %s has the key %s", other.Name, other.Key)
	}
	return newLine(pay, "earned", struct {
		progress.Payout
		Profile progress.Summary `json:"profile"`
		Company []progress.Other `json:"company"`
	}{pay, profile, others}, "%s", text)
}
