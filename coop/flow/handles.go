// Code generated from the table by go generate. DO NOT EDIT.

package flow

// InBoot offers the requests of [StateBoot], which are dropped in any other state.
type InBoot struct{ flow *Flow }

// InBoot returns the handle of [StateBoot], and whether the flow is there.
func (f *Flow) InBoot() (InBoot, bool) { return InBoot{f}, f.State() == StateBoot }

// Ready leads to [StateMainMenu].
func (h InBoot) Ready() bool { return h.flow.requestIn(StateBoot, EventReady) }

// Fail leads to [StateFault].
func (h InBoot) Fail(err error) bool { return h.flow.failIn(StateBoot, err) }

// InMainMenu offers the requests of [StateMainMenu], which are dropped in any other state.
type InMainMenu struct{ flow *Flow }

// InMainMenu returns the handle of [StateMainMenu], and whether the flow is there.
func (f *Flow) InMainMenu() (InMainMenu, bool) { return InMainMenu{f}, f.State() == StateMainMenu }

// Party leads to [StateParty].
func (h InMainMenu) Party() bool { return h.flow.requestIn(StateMainMenu, EventParty) }

// Play leads to [StateLobby].
func (h InMainMenu) Play() bool { return h.flow.requestIn(StateMainMenu, EventPlay) }

// Quit leads to [StateShutdown].
func (h InMainMenu) Quit() bool { return h.flow.requestIn(StateMainMenu, EventQuit) }

// Fail leads to [StateFault].
func (h InMainMenu) Fail(err error) bool { return h.flow.failIn(StateMainMenu, err) }

// InParty offers the requests of [StateParty], which are dropped in any other state.
type InParty struct{ flow *Flow }

// InParty returns the handle of [StateParty], and whether the flow is there.
func (f *Flow) InParty() (InParty, bool) { return InParty{f}, f.State() == StateParty }

// Play leads to [StateLobby].
func (h InParty) Play() bool { return h.flow.requestIn(StateParty, EventPlay) }

// Disband leads to [StateMainMenu].
func (h InParty) Disband() bool { return h.flow.requestIn(StateParty, EventDisband) }

// Back leads to [StateMainMenu].
func (h InParty) Back() bool { return h.flow.requestIn(StateParty, EventBack) }

// Fail leads to [StateFault].
func (h InParty) Fail(err error) bool { return h.flow.failIn(StateParty, err) }

// InLobby offers the requests of [StateLobby], which are dropped in any other state.
type InLobby struct{ flow *Flow }

// InLobby returns the handle of [StateLobby], and whether the flow is there.
func (f *Flow) InLobby() (InLobby, bool) { return InLobby{f}, f.State() == StateLobby }

// Search leads to [StateMatchmaking].
func (h InLobby) Search() bool { return h.flow.requestIn(StateLobby, EventSearch) }

// Party leads to [StateParty].
func (h InLobby) Party() bool { return h.flow.requestIn(StateLobby, EventParty) }

// Leave leads to [StateMainMenu].
func (h InLobby) Leave() bool { return h.flow.requestIn(StateLobby, EventLeave) }

// Fail leads to [StateFault].
func (h InLobby) Fail(err error) bool { return h.flow.failIn(StateLobby, err) }

// InMatchmaking offers the requests of [StateMatchmaking], which are dropped in any other state.
type InMatchmaking struct{ flow *Flow }

// InMatchmaking returns the handle of [StateMatchmaking], and whether the flow is there.
func (f *Flow) InMatchmaking() (InMatchmaking, bool) {
	return InMatchmaking{f}, f.State() == StateMatchmaking
}

// Cancel leads to [StateLobby].
func (h InMatchmaking) Cancel() bool { return h.flow.requestIn(StateMatchmaking, EventCancel) }

// Fail leads to [StateFault].
func (h InMatchmaking) Fail(err error) bool { return h.flow.failIn(StateMatchmaking, err) }

// InLoading offers the requests of [StateLoading], which are dropped in any other state.
type InLoading struct{ flow *Flow }

// InLoading returns the handle of [StateLoading], and whether the flow is there.
func (f *Flow) InLoading() (InLoading, bool) { return InLoading{f}, f.State() == StateLoading }

// Abort leads to [StateLobby].
func (h InLoading) Abort() bool { return h.flow.requestIn(StateLoading, EventAbort) }

// Fail leads to [StateFault].
func (h InLoading) Fail(err error) bool { return h.flow.failIn(StateLoading, err) }

// InPreMatch offers the requests of [StatePreMatch], which are dropped in any other state.
type InPreMatch struct{ flow *Flow }

// InPreMatch returns the handle of [StatePreMatch], and whether the flow is there.
func (f *Flow) InPreMatch() (InPreMatch, bool) { return InPreMatch{f}, f.State() == StatePreMatch }

// Go leads to [StateLive].
func (h InPreMatch) Go() bool { return h.flow.requestIn(StatePreMatch, EventGo) }

// Abort leads to [StateLobby].
func (h InPreMatch) Abort() bool { return h.flow.requestIn(StatePreMatch, EventAbort) }

// Fail leads to [StateFault].
func (h InPreMatch) Fail(err error) bool { return h.flow.failIn(StatePreMatch, err) }

// InLive offers the requests of [StateLive], which are dropped in any other state.
type InLive struct{ flow *Flow }

// InLive returns the handle of [StateLive], and whether the flow is there.
func (f *Flow) InLive() (InLive, bool) { return InLive{f}, f.State() == StateLive }

// Abandon leads to [StateAfterAction].
func (h InLive) Abandon() bool { return h.flow.requestIn(StateLive, EventAbandon) }

// Fail leads to [StateFault].
func (h InLive) Fail(err error) bool { return h.flow.failIn(StateLive, err) }

// InPostMatch offers the requests of [StatePostMatch], which are dropped in any other state.
type InPostMatch struct{ flow *Flow }

// InPostMatch returns the handle of [StatePostMatch], and whether the flow is there.
func (f *Flow) InPostMatch() (InPostMatch, bool) { return InPostMatch{f}, f.State() == StatePostMatch }

// Report leads to [StateAfterAction].
func (h InPostMatch) Report() bool { return h.flow.requestIn(StatePostMatch, EventReport) }

// Fail leads to [StateFault].
func (h InPostMatch) Fail(err error) bool { return h.flow.failIn(StatePostMatch, err) }

// InAfterAction offers the requests of [StateAfterAction], which are dropped in any other state.
type InAfterAction struct{ flow *Flow }

// InAfterAction returns the handle of [StateAfterAction], and whether the flow is there.
func (f *Flow) InAfterAction() (InAfterAction, bool) {
	return InAfterAction{f}, f.State() == StateAfterAction
}

// ToLobby leads to [StateLobby].
func (h InAfterAction) ToLobby() bool { return h.flow.requestIn(StateAfterAction, EventToLobby) }

// ToMenu leads to [StateMainMenu].
func (h InAfterAction) ToMenu() bool { return h.flow.requestIn(StateAfterAction, EventToMenu) }

// Rematch leads to [StateLoading].
func (h InAfterAction) Rematch() bool { return h.flow.requestIn(StateAfterAction, EventRematch) }

// Fail leads to [StateFault].
func (h InAfterAction) Fail(err error) bool { return h.flow.failIn(StateAfterAction, err) }

// InMigrating offers the requests of [StateMigrating], which are dropped in any other state.
type InMigrating struct{ flow *Flow }

// InMigrating returns the handle of [StateMigrating], and whether the flow is there.
func (f *Flow) InMigrating() (InMigrating, bool) { return InMigrating{f}, f.State() == StateMigrating }

// Fail leads to [StateFault].
func (h InMigrating) Fail(err error) bool { return h.flow.failIn(StateMigrating, err) }

// InFault offers the requests of [StateFault], which are dropped in any other state.
type InFault struct{ flow *Flow }

// InFault returns the handle of [StateFault], and whether the flow is there.
func (f *Flow) InFault() (InFault, bool) { return InFault{f}, f.State() == StateFault }

// Recover leads to [StateMainMenu].
func (h InFault) Recover() bool { return h.flow.requestIn(StateFault, EventRecover) }

// Quit leads to [StateShutdown].
func (h InFault) Quit() bool { return h.flow.requestIn(StateFault, EventQuit) }

// InShutdown offers the requests of [StateShutdown], which are dropped in any other state.
type InShutdown struct{ flow *Flow }

// InShutdown returns the handle of [StateShutdown], and whether the flow is there.
func (f *Flow) InShutdown() (InShutdown, bool) { return InShutdown{f}, f.State() == StateShutdown }
