// What every coopkit page needs: loading the wasm, frames, keys, the seat's token and the invite link.
// Package page calls the same through globalThis.coopkit. Later releases only add to it.

import './wasm_exec.js';

const LOCAL_HOSTS = /^(localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0)$/;
const SEAT = `coopkit.seat ${location.pathname}`;
// A hidden tab has no frames, and its events should not pile up meanwhile.
const HIDDEN_INTERVAL = 250;
const ANSWER_MS = 200;
// These scroll a page, or the page around an iframe.
const SCROLLING_KEYS = /^(Arrow|Space$|Page|Home$|End$)/;
const TAKES_KEYS = 'input, textarea, select, button';

let config = {}, room = '';
const saving = document.createElement('a');

async function get(name) {
  const response = await fetch(new URL(name, import.meta.url), { cache: 'no-cache' }); // Or friends could run two versions.
  if (!response.ok) throw new Error(`${name}: ${response.status} ${(await response.text()).slice(0, 300)}`);
  return response;
}

async function download(onProgress) {
  const response = await get(config.wasm ?? 'game.wasm');
  // Content-Length counts gzipped bytes, where the browser unzips them by itself.
  const size = Number(response.headers.get('X-Wasm-Size') ?? (response.headers.has('Content-Encoding') ? config.size : response.headers.get('Content-Length')));
  let received = 0;
  const counted = response.body.pipeThrough(new TransformStream({
    transform(chunk, output) {
      received += chunk.length;
      if (size) onProgress(Math.min(1, received / size));
      output.enqueue(chunk);
    },
  }));
  const bytes = new Uint8Array(await new Response(counted).arrayBuffer());
  // Some hosts send a .gz file as it is, and others as an encoding.
  if (bytes[0] !== 0x1f) return bytes;
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).arrayBuffer();
}

// Returns the Go runtime, the site's config.json, and run, whose promise settles when the program exits.
export async function load({ onProgress = () => {} } = {}) {
  config = await (await get('config.json')).json();
  const go = new Go();
  const { instance } = await WebAssembly.instantiate(await download(onProgress), go.importObject);
  return { go, config, run: () => go.run(instance) };
}

// Loads the program and runs it. Progress and any failure go to the element with data-coop="status", or else to a new one.
export async function start() {
  const given = document.querySelector('[data-coop=status]');
  const status = given ?? document.body.appendChild(document.createElement('p'));
  try {
    const { run } = await load({ onProgress: (share) => { status.textContent = `Loading\u2026 ${Math.round(100 * share)}%`; } });
    status.textContent = '';
    if (status !== given) status.remove(); // It would push an engine's canvas down.
    await run();
    status.textContent = 'The game has stopped. Reload the page.';
  } catch (error) {
    status.textContent = `The game did not load: ${error.message}`;
  }
  if (!status.isConnected) document.body.prepend(status);
}

// Returns the URLs of the signalling server and of STUN. Either is '' if the site has none.
export function network() {
  const stun = config.stunPort ? `stun:${location.hostname}:${config.stunPort}` : '';
  if (config.server === '') return { server: '', stun };
  const server = new URL(config.server ?? 'signal', import.meta.url);
  server.protocol = server.protocol.replace('http', 'ws');
  return { server: server.href, stun };
}

// Calls frame with the time in milliseconds and whether to draw: on each frame of the screen, and now and then while the tab is hidden.
export function frames(frame) {
  requestAnimationFrame(function next(now) {
    frame(now, true);
    requestAnimationFrame(next);
  });
  setInterval(() => document.hidden && frame(performance.now(), false), HIDDEN_INTERVAL);
}

// These two keep a value for this tab, through reloads, or in 'localStorage' for good. Null forgets it.
export function keep(key, value, storage = 'sessionStorage') {
  try {
    globalThis[storage].removeItem(key); // Should the new one not fit, the old one must not pass for it.
    if (value) globalThis[storage].setItem(key, JSON.stringify(value));
  } catch {
    // The browser forbids storage, so it lasts only as long as the page.
  }
}

export function recall(key, storage = 'sessionStorage') {
  try {
    return JSON.parse(globalThis[storage].getItem(key));
  } catch {
    return null;
  }
}

// Returns the code in the page's address, and the token of this tab's last seat. Either may be ''.
export function invitation() {
  return { code: new URLSearchParams(location.search).get('join')?.trim() ?? '', token: String(recall(SEAT) ?? '') };
}

// Has a reload take the same seat, or with '' none.
export function seated(code, token) {
  room = code;
  keep(SEAT, token);
  const address = new URL(location.href);
  address.searchParams.delete('join');
  if (code) address.searchParams.set('join', code);
  history.replaceState(null, '', address);
}

// The other tabs of this page, unless the browser forbids it, as some do in an iframe.
let tabs = null, heardOf = () => {};
try {
  tabs = new BroadcastChannel(SEAT);
  tabs.onmessage = ({ data }) => (room && data.asked === room ? tabs.postMessage({ seatedIn: room }) : heardOf(data.seatedIn));
} catch {
  // Then the tabs share no storage either.
}

// Resolves to whether another tab has a seat in a room. One that is frozen does not answer.
export function isOpenElsewhere(code) {
  const asked = code.toUpperCase().replace(/[^0-9A-Z]/g, '');
  return new Promise((resolve) => {
    heardOf = (seatedIn) => seatedIn === asked && resolve(true);
    tabs?.postMessage({ asked });
    setTimeout(resolve, ANSWER_MS, false);
  });
}

// Friends cannot reach this machine by the name that it calls itself.
export function inviteLink(code) {
  const origin = (LOCAL_HOSTS.test(location.hostname) && config.origin) || location.origin;
  return `${origin}${location.pathname}?join=${code}`;
}

// Copies a field's text. Plain HTTP and most iframes have no clipboard API. If all else fails the text stays selected.
export async function copy(field, button) {
  let copied = true;
  try {
    await navigator.clipboard.writeText(field.value);
  } catch {
    field.focus();
    field.select();
    copied = document.execCommand('copy');
    if (copied) button.focus();
  }
  button.textContent = copied ? 'Copied' : 'Selected';
}

// Gives a canvas a size to draw in, with the pixels that the screen has for it, and returns its context.
export function surface(canvas, width, height) {
  const scale = Math.min(2, Math.ceil(devicePixelRatio));
  Object.assign(canvas, { width: width * scale, height: height * scale });
  const pen = canvas.getContext('2d');
  pen.scale(scale, scale);
  return pen;
}

// Follows the keys at a target, and the pointer on a canvas of a size. It returns a function
// that gives all of that since its last call, as the line that package page reads.
export function watchInput(target, canvas, width, height) {
  const held = new Set();
  let pressed = [], typed = '', x = 0, y = 0;
  const press = (code) => {
    if (!held.has(code)) pressed.push(code);
    held.add(code);
  };
  target.addEventListener('keydown', (e) => {
    if (e.target.matches?.(TAKES_KEYS) || e.defaultPrevented || e.metaKey || (e.ctrlKey && !e.altKey)) return;
    press(e.code);
    if ([...e.key].length === 1) typed += e.key;
    if (SCROLLING_KEYS.test(e.code)) e.preventDefault();
  });
  target.addEventListener('keyup', (e) => held.delete(e.code));
  target.addEventListener('blur', () => held.clear()); // No keyup would come.
  // A button that the pointer has clicked would go on to take Space and Enter.
  target.addEventListener('click', (e) => e.detail > 0 && e.target.closest?.('button')?.blur());
  const point = (e) => {
    const box = canvas.getBoundingClientRect();
    x = Math.round((e.clientX - box.x) * width / box.width);
    y = Math.round((e.clientY - box.y) * height / box.height);
  };
  canvas.addEventListener('pointermove', point);
  canvas.addEventListener('pointerdown', (e) => {
    point(e);
    canvas.setPointerCapture(e.pointerId);
    press('Pointer');
  });
  canvas.addEventListener('lostpointercapture', () => held.delete('Pointer'));
  return () => {
    const line = [[...held].join(), pressed.join(), x, y, typed].join('|');
    [pressed, typed] = [[], ''];
    return line;
  };
}

// Has a link offer some bytes as a file.
export function offer(link, name, bytes) {
  URL.revokeObjectURL(link.href);
  Object.assign(link, { href: URL.createObjectURL(new Blob([bytes])), download: name, hidden: false });
}

// Has the browser save some bytes as a file.
export function saveAs(name, bytes) {
  offer(saving, name, bytes);
  saving.click();
}

// Has the key that a field's data-key names go to the field, and Escape leave it.
export function focusByKey(field) {
  field.addEventListener('keydown', (e) => e.key === 'Escape' && field.blur());
  document.addEventListener('keydown', (e) => {
    if (e.code !== field.dataset.key || e.repeat || field.hidden || e.target.matches?.(`${TAKES_KEYS}, a`)) return;
    e.preventDefault();
    field.focus();
  });
}

globalThis.coopkit = { network, frames, keep, recall, invitation, seated, isOpenElsewhere, inviteLink, copy, surface, watchInput, offer, saveAs, focusByKey };
