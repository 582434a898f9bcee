// Package dedicated keeps a game's world up, with a host that has no slot and no screen.
//
// The host resumes its newest save, saves as it goes and as it stops, and has the same room code
// each time. Players who have an identity keep their slots, however long they are away.
//
// [Serve] starts a game with late join once it has MinPlayers, and begins a new run ten seconds
// after one ends. For another policy, set HostOptions.Dedicated and Secret on a client of your own.
//
// # How it differs from a player's host
//
//   - It is not among Lobby.Players and counts toward no limit. PlayerInputs.Host is NoSlot.
//   - When the last player has left, which is still a step, it saves and stops simulating. Without
//     late join it then goes back to its lobby, with the world as its save.
//   - It waits for none of a match's presentation services.
//   - It is never outvoted in a desync. A guest that differs is healed, or without healing fails
//     alone, and that guest's report names no fields.
//   - It never gives a stranger the slot of an absent key.
//   - Under late join a player whose token is stale or lost joins by the code, and gets its slot by
//     its key. A key that plays on two machines at once gets two slots.
//
// # The room's code
//
// The code is derived from the file "secret" in the folder and from signald's secret, so signald
// needs one too. A second server with the same secret takes the room from the first.
//
// # When it is killed or stopped
//
//   - Under migration the players play on, and one of them hosts. When the server is back it takes
//     their state and hosts again. It is one run throughout.
//   - Under rejoin alone the players wait until the grace runs out. The server resumes its save,
//     and they get a second Started.
//   - In classic lockstep, or once the room has ended, the players fail with hostLost. The server
//     resumes its save under the same code, and they join again.
//
// If the guests have ended the run meanwhile, the server begins a new one. If they all leave before
// it is back, it loses what they played, an ending too, unless one of them saves.
//
// After signald restarts, the server gives the guests 8 s to bring their room back. Those who come
// later fail with hostLost and the cause reopened. So do all in a room of another Spec.Version or
// password.
package dedicated
