// Takes the player into a replay, plays it in the arena, and leads back out.

import { play } from './sound.js';
import { hideAlert, showAlert } from './ui/alert.js';
import { $ } from './ui/dom.js';
import { offerFiles, saveFile } from './ui/files.js';
import { currentScreen, showScreen } from './ui/screens.js';
import { Transport } from './ui/transport.js';

// A file is held up to three times over while it is read, and a phone has little room.
const MAX_MIB = 64;
const OPENS_FILES = ['menu', 'end', 'failed', 'replay'];
// The flow's screens on which nobody waits for the player.
const STILL_SCREENS = ['menu', 'report', 'fault'];

export class Replays {
  #cameFrom = 'menu';
  // The seat's news waits here, since a replay borrows its HUD.
  #held = [];

  constructor(game, arena, seat) {
    this.game = game;
    this.viewer = game.replays;
    this.arena = arena;
    this.seat = seat;
    this.transport = new Transport(this.viewer);

    for (const id of ['run-save', 'end-save', 'failure-save']) $(id).onclick = () => saveFile(this.viewer.recording(), 'run');
    $('desync-save').onclick = () => saveFile(this.viewer.desyncFile(), 'desync');
    $('end-watch').onclick = () => this.#open(this.viewer.recording());
    $('replay-close').onclick = () => this.#close();
    $('replay-resume').onclick = () => {
      this.viewer.offer();
      this.#close();
      seat.playOffer();
    };
    offerFiles(() => OPENS_FILES.includes(currentScreen()), (file) => this.#read(file));
  }

  get showing() {
    return currentScreen() === 'replay';
  }

  // Passes on the seat's news. A rematch does not wait for a replay to end.
  pass(news) {
    if (!news) return;
    if (news.started || (news.stage && !STILL_SCREENS.includes(news.stage.screen))) this.#close();
    if (this.showing) this.#held.push(news);
    else this.seat.take(news);
  }

  frame(now) {
    const news = JSON.parse(this.viewer.update(now));
    if (news.failure) return this.#fail(news.failure);
    try {
      this.#show(news, now);
    } catch (error) { // A file's snapshot may name things that have no looks.
      this.#fail({ title: 'That replay cannot be drawn', advice: 'It may be damaged. Ask for another copy.', detail: error.message });
    }
  }

  // Shows a player.ViewerNews.
  #show({ playback, cut, company, hud, notices = [], reports }, now) {
    const { arena, seat, transport } = this;
    if (cut) {
      arena.reset();
      seat.hud.clearNotices();
      seat.offers.reset();
    }
    if (company) {
      seat.hud.setCompany(company);
      seat.offers.setCompany(company);
      arena.setNames(company.names);
      transport.showFollowed(company.names[company.slot]);
    }
    if (hud) {
      seat.hud.show({ ...hud, paused: false }); // The transport says that.
      seat.offers.show(hud.offers);
    }
    for (const notice of notices) {
      seat.hud.announce(notice);
      arena.celebrate(notice.kind);
      play(notice.kind);
    }
    if (reports) transport.showReports(reports);
    transport.show(playback);
    arena.drawRun(this.game.drawReplay(), now, playback.paused, playback.speed);
  }

  async #read(file) {
    if (file.size > MAX_MIB << 20) {
      return showAlert({ title: 'That file is too large', advice: `The page opens replays of up to ${MAX_MIB} MiB.`, detail: file.name });
    }
    let bytes;
    try {
      bytes = new Uint8Array(await file.arrayBuffer());
    } catch (error) {
      return showAlert({ title: 'That file cannot be read', advice: 'It may have moved, or be a folder.', detail: error.message });
    }
    if (OPENS_FILES.includes(currentScreen())) this.#open(bytes);
  }

  #open(bytes) {
    const failure = JSON.parse(this.viewer.open(bytes));
    if (failure) return showAlert(failure);
    hideAlert();
    if (!this.showing) this.#cameFrom = currentScreen();
    this.seat.hud.reset();
    this.seat.pause.reset();
    this.transport.reset();
    $('offers').inert = true;
    showScreen('replay');
  }

  #close() {
    if (!this.showing) return;
    this.viewer.close();
    $('offers').inert = false;
    this.arena.reset();
    showScreen(this.#cameFrom);
    for (const news of this.#held.splice(0)) this.seat.take(news);
  }

  #fail(failure) {
    this.#close();
    showAlert(failure);
  }
}
