// What takes a seat back after a reload: its code and token. Each tab has its own.

const KEY = 'coopdemo.seat';

export function savedTicket() {
  try {
    const { code, token } = JSON.parse(sessionStorage.getItem(KEY));
    return typeof code === 'string' && typeof token === 'string' ? { code, token } : null;
  } catch {
    return null; // There is none, or the browser forbids storage.
  }
}

// Saves a player.Ticket, or with null forgets it.
export function saveTicket(ticket) {
  try {
    if (ticket) sessionStorage.setItem(KEY, JSON.stringify(ticket));
    else sessionStorage.removeItem(KEY);
  } catch {
    // Then the seat lasts only as long as the page.
  }
}
