package profile

// The limits that only tests need by name.
const MaxMoves, MaxEntries, MaxTies, MaxCrew = maxMoves, maxEntries, maxTies, maxCrew
