//go:build integration && unix

package e2e

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// promised gives, by event, the fields that scripts rely on, each with a value
// of its type. None may be missing or null.
var promised = map[string]line{
	"lobby":        {"code": "", "players": []any{}, "canStart": false},
	"searching":    {"seconds": 0.0, "found": 0.0, "players": 0.0},
	"matched":      {"team": 0.0, "running": false},
	"started":      {"slot": 0.0, "slots": []any{}, "step": 0.0},
	"message":      {"from": "", "text": "", "step": 0.0},
	"notice":       {"text": ""},
	"offered":      {"paths": []any{}, "bytes": 0.0},
	"fetching":     {"received": 0.0, "total": 0.0},
	"fetched":      {"files": 0.0, "bytes": 0.0},
	"paced":        {"pace": 0.0, "step": 0.0},
	"loading":      {"players": []any{}},
	"hash":         {"step": 0.0, "hash": ""},
	"waiting":      {"waitingFor": []any{}, "choosing": []any{}},
	"left":         {"slot": 0.0, "step": 0.0},
	"joined":       {"slot": 0.0, "step": 0.0},
	"round":        {"change": "", "number": 0.0, "step": 0.0, "players": []any{}, "reason": "", "ranking": []any{}},
	"migrated":     {"host": 0.0, "step": 0.0},
	"reconnecting": {"lost": false},
	"syncing":      {"received": 0.0, "total": 0.0},
	"resynced":     {"from": 0.0, "to": 0.0},
	"desynced":     {"step": 0.0, "odd": []any{}, "earliest": 0.0, "latest": 0.0, "fields": []any{}},
	"earned":       {"xp": 0.0, "coins": 0.0, "challenge": 0.0, "status": "", "profile": map[string]any{}, "company": []any{}},
	"failed":       {"reason": "", "message": ""},
	"ended":        {"step": 0.0, "hash": "", "stats": map[string]any{}},
}

// checkedLines returns every line, once each is seen to have its fields.
func (p *process) checkedLines() []line {
	p.t.Helper()
	has := func(object any, fields line) {
		for field, example := range fields {
			require.IsType(p.t, example, object.(map[string]any)[field], "%s in %v", field, object)
		}
	}
	lines := p.lines("")
	require.NotEmpty(p.t, lines)
	for _, l := range lines {
		require.Contains(p.t, promised, l["event"])
		has(map[string]any(l), promised[l["event"].(string)])
		switch l["event"] {
		case "lobby":
			for _, member := range l["players"].([]any) {
				has(member, line{"name": "", "pick": ""})
			}
		case "ended":
			has(l["stats"], line{"path": "", "rttMs": 0.0, "inputLatencyMs": 0.0, "lateSteps": 0.0, "replacedInputs": 0.0})
		}
	}
	return lines
}

// lastLine waits for the exit, and checks what the output ends with.
func (p *process) lastLine(status int, event string) line {
	p.t.Helper()
	lines := p.exits(status).checkedLines()
	require.Equal(p.t, event, lines[len(lines)-1]["event"])
	assert.Empty(p.t, p.stderr.String())
	return lines[len(lines)-1]
}

func (p *process) fails(reason string) line {
	p.t.Helper()
	failed := p.lastLine(1, "failed")
	assert.Equal(p.t, reason, failed["reason"])
	assert.NotEmpty(p.t, failed["message"])
	return failed
}

// agree checks that the bots play all the steps, with the same hashes.
func agree(steps float64, bots ...*process) {
	t := bots[0].t
	t.Helper()
	for _, bot := range bots {
		ended, hashes := bot.lastLine(0, "ended"), bot.lines("hash")
		assert.Equal(t, bots[0].lines("hash"), hashes)
		assert.Equal(t, line{"event": "hash", "step": steps, "hash": ended["hash"]}, hashes[len(hashes)-1])
		assert.Equal(t, hashes[len(hashes)-1]["step"], ended["step"])
	}
}

// column returns one field of each line.
func column(lines []line, field string) (values []any) {
	for _, l := range lines {
		values = append(values, l[field])
	}
	return values
}

// members returns the players of the last lobby line.
func (p *process) members() (members []line) {
	lobbies := p.lines("lobby")
	for _, member := range lobbies[len(lobbies)-1]["players"].([]any) {
		members = append(members, member.(map[string]any))
	}
	return members
}
