// The room's chat. While it is closed, a line shows for a few seconds.

import { play } from '../sound.js';
import { $, element, onTap, setLine } from './dom.js';

const MAX_LINES = 100;
const FRESH_MS = 8000;

export class Chat {
  constructor(game) {
    onTap($('chat-toggle'), () => this.toggle());
    $('chat-form').onsubmit = (event) => {
      event.preventDefault();
      const problem = game.say($('chat-text').value);
      setLine($('chat-problem'), problem ? `Not sent: ${problem}.` : '');
      if (problem) return;
      $('chat-text').value = '';
      this.#setOpen(false);
    };
    $('chat-text').onkeydown = ({ key }) => key === 'Escape' && this.#setOpen(false);
  }

  reset() {
    $('chat-log').replaceChildren();
    this.offer(false);
  }

  // Says whether there is a room to talk to.
  offer(possible) {
    $('chat').hidden = $('chat-toggle').hidden = !possible;
    if (!possible) this.#setOpen(false);
  }

  toggle() {
    this.#setOpen($('chat-form').hidden && !$('chat').hidden);
  }

  // Shows a player.Line.
  show({ name, text, own }) {
    const log = $('chat-log');
    const line = element('li', own ? 'own' : '', element('bdi', 'who', name), element('bdi', 'said', text));
    setTimeout(() => line.classList.add('old'), FRESH_MS);
    log.append(line);
    if (log.children.length > MAX_LINES) log.firstChild.remove();
    log.scrollTop = log.scrollHeight;
    if (!own) play('joined');
  }

  #setOpen(open) {
    $('chat').classList.toggle('open', open);
    $('chat-form').hidden = !open;
    $('chat-toggle').setAttribute('aria-pressed', open);
    setLine($('chat-problem'), '');
    $('chat-log').scrollTop = $('chat-log').scrollHeight;
    if (open) $('chat-text').focus();
    else $('chat-text').blur();
  }
}
