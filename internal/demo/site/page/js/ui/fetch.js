// Asks before the host's content is fetched, and shows how far that has come.

import { $, element, setShare, setText } from './dom.js';
import { focusFirst } from './screens.js';

const MAX_LISTED = 50;

const sizeOf = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

// Shows a player.Fetch.
export function showFetch({ paths, received = 0, bytes = 0 }) {
  const asking = Boolean(paths);
  $('fetch').hidden = !asking && !bytes;
  $('fetch-files').hidden = $('fetch-accept').hidden = !asking;
  $('fetch-bar').hidden = asking;
  setText($('fetch-title'), asking ? 'The host has content that you lack' : `Fetching ${sizeOf(bytes)}`);
  setShare($('fetch-bar'), received / (bytes || 1));
  if (!asking) return;
  const more = paths.length > MAX_LISTED ? [`and ${paths.length - MAX_LISTED} more`] : [];
  $('fetch-files').replaceChildren(...[...paths.slice(0, MAX_LISTED), ...more].map((path) => element('li', '', element('bdi', '', path))));
  setText($('fetch-accept'), `Fetch ${sizeOf(bytes)}`);
  focusFirst();
}
