package bot

import (
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/quickplay"
)

// queue sends a client on the flow from the menu to a match among strangers.
func queue(client *coop.Client[demo.Game], room coop.HostOptions, search coop.SearchOptions) *flow.Flow {
	search.Playlist.Settings = room.Settings
	journey := flow.Install(client, flow.Options{
		Setup:    flow.Setup{Room: room, Search: &search},
		PreMatch: quickplay.Countdown, PostMatch: quickplay.Countdown,
	})
	journey.Request(flow.EventReady)
	journey.Deploy()
	return journey
}

// flowFailure returns whatever has turned the flow back from its match, or nil.
func flowFailure(journey *flow.Flow) *coop.Failed {
	if journey == nil {
		return nil
	}
	var failed *coop.Failed
	for n := range journey.News() {
		switch n := n.(type) {
		case flow.Fault:
			if n.Failure != nil {
				return n.Failure
			}
			failed = &coop.Failed{Reason: coop.ReasonRoom, Message: n.Detail}
		case flow.Transition:
			calledOff := n.To == flow.StateLobby && n.From != flow.StateMainMenu && n.From != flow.StateMigrating
			switch {
			case failed != nil && n.From == flow.StateMatchmaking:
				failed.Reason = coop.Reason(n.Event) // a search's events are named as its reasons are
				return failed
			case failed == nil && calledOff:
				return &coop.Failed{Reason: coop.ReasonLeftOut, Message: "the match was called off"}
			}
		}
	}
	return failed
}
