// Shows one screen at a time, and moves the focus within it.

import { hideAlert } from './alert.js';
import { $ } from './dom.js';

const SCREENS = ['loading', 'menu', 'profile', 'rooms', 'password', 'opening', 'lobby', 'search', 'match', 'countdown', 'migrating', 'run', 'end', 'failed', 'replay'];
// A player who is still mashing the dash must not click a run's result away.
const SETTLE_MS = 800;

let settledAt = 0;

export const currentScreen = () => document.body.dataset.screen;
export const settling = () => performance.now() < settledAt;

export function settle() {
  settledAt = performance.now() + SETTLE_MS;
}

// The menu that keys and pads steer, or null while they steer the hero.
export function activeMenu() {
  if (!$('fetch').hidden) return $('fetch');
  if (currentScreen() !== 'run') return $(currentScreen() ?? 'loading');
  return [$('paused'), $('check')].find((menu) => !menu.hidden) ?? null;
}

export function showScreen(name) {
  if (name === currentScreen()) return;
  const runEnded = currentScreen() === 'run' && name !== 'menu';
  settledAt = runEnded ? performance.now() + SETTLE_MS : 0;
  document.body.dataset.screen = name;
  hideAlert();
  for (const id of SCREENS) $(id).hidden = id !== name;
  if (name === 'replay') $('run').hidden = false; // for its HUD
  focusFirst();
}

export function focusFirst() {
  if (document.activeElement === $('chat-text')) return; // A line is not cut off by what the room does.
  document.activeElement?.blur();
  activeMenu()?.querySelector('[data-first]:not([hidden])')?.focus({ preventScroll: true });
}

export function moveFocus(by) {
  const stops = [...activeMenu().querySelectorAll('button, input')].filter((stop) => !stop.disabled && stop.offsetParent);
  const at = stops.indexOf(document.activeElement);
  stops.at(at < 0 ? 0 : (at + by) % stops.length)?.focus();
}

// The first press only points at the way back, since it may close a room.
export function goBack() {
  if (hideAlert()) return;
  const back = activeMenu().querySelector('[data-back]:not([hidden])');
  if (back && back === document.activeElement) back.click();
  else back?.focus();
}
