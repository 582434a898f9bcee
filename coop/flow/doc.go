// Package flow is the journey around a match, from the menu through party, matchmaking,
// loading and the match to the report. It draws nothing: a game's screens read its
// [Snapshot] and send it requests.
//
// [Install] puts a flow on a client. The game goes on calling the client's Update and
// View, and ranges over [Flow.News] beside them. The host's flow decides, and its
// guests' flows adopt what it publishes. Playing alone is the same with an offline host.
package flow
