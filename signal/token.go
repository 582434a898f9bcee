package signal

// Token is the secret that takes a seat back. It is URL-safe text of at most
// [MaxToken] bytes, which a client must not interpret. Keep it out of logs.
type Token string
