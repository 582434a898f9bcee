// What a reload needs: the ticket that takes a seat back, the couch, and the run of a host who is alone. Each tab has its own.

import { keep, recall } from '../coopkit.js';

const [TICKET, COUCH, LONE_RUN, SAVE] = ['coopdemo.seat', 'coopdemo.couch', 'coopdemo.lone', 'coopdemo.save'];

export function savedTicket() {
  const { code, token } = recall(TICKET) ?? {};
  return typeof code === 'string' && typeof token === 'string' ? { code, token } : null;
}

// Saves a player.Ticket, or with null forgets it.
export const saveTicket = (ticket) => keep(TICKET, ticket);

export const savedCouch = () => recall(COUCH) ?? [];
export const keepCouch = (players) => keep(COUCH, players);

// Keeps the request that would open this room again while nobody else is in its run, or with null forgets it.
export const keepLoneRun = (request) => keep(LONE_RUN, request);

// Keeps the newest save of this tab's run, or with null forgets it.
export const keepSave = (bytes) => keep(SAVE, bytes && btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join('')));

// Returns both, or null.
export function loneRun() {
  const [request, save] = [recall(LONE_RUN), recall(SAVE)];
  return request && save ? { request, save: Uint8Array.from(atob(save), (letter) => letter.charCodeAt(0)) } : null;
}
