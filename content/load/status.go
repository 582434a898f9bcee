package load

import "github.com/coopkit/coopkit/content"

// RequestID names one call of [Match.Load]. They count from 1.
type RequestID uint64

// Phase is the state of a match's scope.
type Phase uint8

// The phases of a match.
const (
	Absent Phase = iota
	Loading
	Live
)

// Status is how the latest request stands.
type Status struct {
	Progress float64      // 0 to 1, only rising within one request
	Ready    bool         // the latest request's world is installed and its readiness policy is met
	Content  *content.Set // the live match's merged content: what the game's New and Bind get, and what peers compare
	Err      error        // the latest request failed, or a required service did; its Error() is the full cause
	Message  string       // with Err, the short message for the player

	// Stage names what a load is at: "layers", the first stage that runs, or the first service that it waits for.
	Stage string
	// Layers is the content that the layers gave, once they are read or as far as they could be.
	Layers *content.Set

	Request    RequestID
	Phase      Phase
	Generation Generation // of the live world, or 0
	Waiting    []string   // the required services that have yet to report
}

// End is the way a request ended.
type End uint8

// The ends of a request.
const (
	Ready     End = iota + 1 // its world was installed
	Failed                   // nothing was published
	Cancelled                // by Cancel, Teardown or a newer request
)

// Outcome is how one request ended.
type Outcome struct {
	Request RequestID
	End     End
	Err     error  // with Failed, an [*Error]
	Message string // with Failed, the short message for the player
	Counts  Counts // with Ready
}

// Counts say what a load found in its layers, and how much work it was spared.
type Counts struct {
	Overrides   int      // files that a later layer replaced with something else
	Duplicates  int      // files that a later layer repeated unchanged
	Decoded     int      // decodes that ran
	Shared      int      // decodes and products taken from another stage of this load
	Built       []string // products that were derived afresh, sorted
	Reused      []string // products that came from the cache, sorted
	KeptLayers  []string // layers that an earlier load has read
	KeptDecodes int      // decodes that an earlier load has run
}

func (m *Match) status() Status {
	status := Status{Request: m.latest}
	r := m.current
	switch {
	case m.next != nil:
		status.Phase = Loading
	case r == nil || r.id != m.latest || r.cancelled:
	case r.failure != nil:
		status.Progress, status.Layers = r.progress, r.layers
		status.Err, status.Message = r.failure, r.failure.Message
	case m.live == nil || !m.live.announced:
		status.Phase, status.Progress = Loading, r.progress
		status.Stage, status.Layers = r.stage, r.layers
	default:
		status.Phase, status.Progress = Live, 1
		status.Content, status.Generation = m.live.world.Content, m.live.world.Generation
		status.Layers = r.layers
		m.applyPolicy(&status)
		if len(status.Waiting) > 0 {
			status.Stage = status.Waiting[0]
		}
	}
	return status
}
