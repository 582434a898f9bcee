// Package peerlink connects a member of a room to its peers, as pure machines.
//
// A [Peer] is the other end through all attempts to link to it. Each attempt is a link, which
// runs over WebRTC where it can and through the signalling server where it must. One layer of
// acks keeps its reliable messages whole and in order as it moves between the two. Bulk data
// goes in chunks, paced by what the path delivers, so that it never delays inputs.
package peerlink
