// Package peerlink holds the rules of one peer's connection, as pure machines: the
// frames that it carries, their acknowledgement, the largest packet that its path
// takes, and the pace of bulk data. Time is passed in, and nothing here sends.
package peerlink
