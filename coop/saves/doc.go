// Package saves keeps a game's saves: in one file, or the last few in a folder or in the
// browser's storage. Each is a coop.SaveStore, and gives what HostOptions.Resume takes.
//
// A save is written whole or not at all, so a kill or a full disk leaves the last one good.
//
// # Saving
//
// A save is a replay of one state. The client only takes the state in its tick. It packs and writes
// it in the background, and Leave waits for that. The run goes on whether or not a save succeeds.
//
// The client also autosaves when its seat fails, as with hostLost. It saves nothing while a desync
// is being checked, or after the game has panicked.
//
// # Resuming
//
// HostOptions.Resume works in both netcode presets, and offline. One player is enough to start a
// resumed room. The run waits for the guests to download the state, up to Options.LoadTimeout. With
// package flow, put the save in Setup.Room, where it counts for the next run only.
//
// [Shelf.Newest] and the Read methods name a file that is damaged or of a later format. A save of
// another game, or a step that cannot be reached, fails the seat with coop.ReasonSave before any
// room opens. Resuming never changes the file. If the host leaves the lobby, the guests fail with
// hostLost, since only the host had the save.
//
// After State.Upgrade, a pick that the game has dropped becomes the game's first pick, and the
// match is loaded from the save's old settings. Of an older version's replay only a stored state
// can be resumed, since its steps would now play differently.
//
// # Who gets which slot
//
// Lobby.Saved lists the save's slots, and who will take each. A player gets the first of these that
// it can:
//
//  1. The slot that has its key.
//  2. The slot that it asks for with ChooseSlot.
//  3. A saved slot that has no key, or any saved slot if neither the player nor the host has a key.
//     The host prefers the slot of the player who saved. Otherwise a player prefers one with its
//     name.
//  4. A new slot.
//  5. The slot of a player who is absent.
//
// A saved slot keeps its pick and its loadout. The run's first step tells Step of each change, in
// classic lockstep too:
//
//   - A player who was playing and is here again is in neither Left nor Joined.
//   - An absent player is in Left, with a departure that is not final.
//   - A player who is back, or who takes another's slot, is in Joined with Returning and its Key.
//     If that slot was playing in the save, it is in Left too, as an absent one is.
//   - A player in a new slot is in Joined.
//
// # Kept slots
//
// Absent players may stay away for any time. Under late join they come in later by their keys, with
// no token, and a slot with no key goes to the next newcomer.
//
// A room whose host has Resume, Autosave, Dedicated or KeepSlots also keeps the slot of a player
// who leaves: the departure is not final, whatever the grace. A kick frees the slot, and so does
// the host's FreeSlot. A dedicated host frees a slot that has no key. A run whose slots are all
// kept for keys takes no stranger.
//
// # Rewards
//
// A resumed run has a new id. Started.Resumed and a flow's Result.Resumed name its save. The key of
// a reward decides how often it is paid:
//
//   - Run, as in package career, pays for each run, and so for each retry from a save.
//   - Resumed.ID() pays once for each save, however often it is resumed.
//   - Resumed.First pays once for the whole campaign.
//
// The last two are zero in a run that began afresh, so use Run there.
package saves
