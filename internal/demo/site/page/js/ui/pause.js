// The pause panel: who has paused, the host's controls, and the way out.

import { $, element, listOf, onTap, setRows, setText } from './dom.js';
import { currentScreen, focusFirst } from './screens.js';

const PACES = [25, 50, 75, 100, 150, 200, 300, 400];

export function kickButton(game, { id, name }) {
  const button = element('button', 'small kick', 'Kick');
  button.setAttribute('aria-label', `Kick ${name}`);
  button.onclick = () => game.kick(id);
  return button;
}

export class PausePanel {
  #held = false;
  #pausedBy = [];
  #company = { names: [] };

  constructor(game, ties) {
    this.game = game;
    this.ties = ties;
    onTap($('pause'), () => this.toggle());
    $('resume').onclick = () => {
      if (this.#others().length && this.#company.hosting) game.press('resume');
      this.hold(false);
    };
    $('pace-slower').onclick = () => this.#setPace(PACES.findLast((pace) => pace < this.#company.pace));
    $('pace-faster').onclick = () => this.#setPace(PACES.find((pace) => pace > this.#company.pace));
    $('quit').onclick = () => this.#askToQuit(true).focus();
    $('quit-cancel').onclick = () => this.#askToQuit(false).focus();
  }

  reset() {
    this.#pausedBy = [];
    this.#show(false);
  }

  toggle() {
    this.hold(!this.#held);
  }

  // The player's own pause shows at once, so that a stalled run can be left.
  hold(held) {
    if (currentScreen() !== 'run') return;
    this.game.setPaused(held);
    this.#show(held);
  }

  // Takes a player.Company.
  setCompany(company) {
    const { hosting, pace } = this.#company = company;
    const guests = (company.guests ?? []).map((guest) => ({ ...guest, hosting }));
    $('guests').hidden = guests.length === 0;
    setRows($('guests'), guests, (guest) => [
      element('bdi', 'name', guest.name), ...(guest.key ? this.ties.buttons(guest) : []), ...(hosting ? [kickButton(this.game, guest)] : [])]);
    $('pace-stepper').hidden = !hosting;
    setText($('pace'), `Speed ${pace}%`);
    if (!$('paused').hidden) this.#show(this.#held);
  }

  // Takes a scene.HUD.
  follow({ pausedBy, overruled }) {
    if (overruled && this.#held) this.hold(false);
    if (String(pausedBy) === String(this.#pausedBy)) return;
    this.#pausedBy = pausedBy;
    this.#show(this.#held);
  }

  #others() {
    return this.#pausedBy.filter((slot) => slot !== this.#company.slot);
  }

  #show(held) {
    const { names, slot, hosting } = this.#company;
    const others = this.#others();
    const turned = held !== this.#held || $('paused').hidden === (held || others.length > 0);
    this.#held = held;
    $('paused').hidden = !held && !others.length;
    $('resume').hidden = !held && !hosting;
    setText($('resume'), hosting && others.length ? 'Resume for all' : 'Resume');
    const watching = slot >= names.length; // and so pauses nobody
    setText($('paused-text'), others.length ? `Paused by ${listOf(others, names)}` : watching ? 'Watching' : 'Paused');
    if (!turned) return;
    this.#askToQuit(false);
    focusFirst();
  }

  #setPace(pace) {
    if (!pace) return;
    this.#company.pace = pace; // a second click may come before the next news
    this.game.setPace(pace);
  }

  // Returns the button that takes the other's place.
  #askToQuit(asking) {
    $('quit').hidden = asking;
    $('quit-question').hidden = !asking;
    return $(asking ? 'quit-cancel' : 'quit');
  }
}
