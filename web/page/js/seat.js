// Takes the player from the menu through a room and a run, and back.

import { forgetInvitation, options } from './options.js';
import { play } from './sound.js';
import { $, onTap } from './ui/dom.js';
import { showFailure, showResult } from './ui/ending.js';
import { Hud } from './ui/hud.js';
import { Lobby } from './ui/lobby.js';
import { Menu } from './ui/menu.js';
import { Offer } from './ui/offer.js';
import { currentScreen, showScreen } from './ui/screens.js';

export class Seat {
  // The latest request for a seat, kept up to date so that it can be made again.
  #request = {};
  #names = [];
  #holdsPause = false;

  constructor(game, arena) {
    this.game = game;
    this.arena = arena;
    this.menu = new Menu((request) => this.#sit(request));
    this.lobby = new Lobby(game, (change) => Object.assign(this.#request, change));
    this.hud = new Hud(game.looks);
    this.offer = new Offer(game);

    for (const id of ['cancel', 'leave', 'quit', 'end-menu', 'back']) $(id).onclick = () => this.#leave();
    $('retry').onclick = () => this.#sit(this.#request);
    $('again').onclick = () => this.#playAgain();
    $('resume').onclick = () => this.#pause(false);
    onTap($('pause'), () => this.togglePause());

    // The kit gave up the seat when the page went into the back/forward cache.
    addEventListener('pageshow', (event) => event.persisted && this.#leave());
    document.addEventListener('visibilitychange', () => {
      if (document.hidden && this.#request.alone && !options.bot) this.#pause(true);
    });
  }

  begin() {
    if (options.bench) this.#sit({ alone: true, bots: 3, startAtOnce: true });
    else if (options.join) this.#sit({ code: options.join });
    else showScreen('menu');
  }

  togglePause() {
    this.#pause(!this.#holdsPause);
  }

  // Takes a frame's news: see player.News.
  take(news) {
    if (!news) return;
    if (news.lobby) this.lobby.show(news.lobby);
    if (news.started) this.#startRun(news.started);
    if (news.hud) {
      this.hud.show(news.hud);
      this.offer.show(news.hud.offer);
    }
    if (news.waiting) this.hud.showWaiting(news.waiting);
    for (const notice of news.notices ?? []) {
      this.hud.announce(notice);
      this.arena.celebrate(notice.kind);
      play(notice.kind);
    }
    if (news.result) showResult(news.result, this.#names, this.game.looks, this.#request);
    if (news.failure) showFailure(news.failure);
  }

  #sit(request) {
    this.#request = { ...request, name: this.menu.name(), bot: options.bot, steps: options.steps };
    this.lobby.reset();
    this.game.sit(this.#request);
    $('opening-text').textContent = request.code ? 'Looking for the room' : request.alone ? 'Getting ready' : 'Opening a room';
    showScreen('opening');
  }

  #startRun({ slot, names }) {
    this.#names = names;
    this.#holdsPause = false;
    this.hud.reset(slot, names);
    this.offer.reset();
    this.arena.reset(names);
    showScreen('run');
  }

  #pause(held) {
    if (currentScreen() !== 'run') return;
    this.#holdsPause = held;
    this.game.setPaused(held);
    this.hud.showPause(held);
  }

  // A room ends with its run, so friends meet again in a new one.
  #playAgain() {
    if (this.#request.code) {
      this.#leave();
      this.menu.askForCode();
    } else {
      this.#sit({ ...this.#request, startAtOnce: Boolean(this.#request.alone) });
    }
  }

  #leave() {
    this.game.leave();
    forgetInvitation();
    showScreen('menu');
  }
}
