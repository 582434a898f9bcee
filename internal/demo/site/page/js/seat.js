// Follows the flow from the menu through a room and a run, and back.

import { Couch } from './couch.js';
import { forgetInvitation, misfits, options } from './options.js';
import { play } from './sound.js';
import { keepLoneRun, keepSave, loneRun, savedTicket, saveTicket } from './ticket.js';
import { showAlert } from './ui/alert.js';
import { Chat } from './ui/chat.js';
import { $, setShare, setText } from './ui/dom.js';
import { showFailure, showRematch, showResult } from './ui/ending.js';
import { showFetch } from './ui/fetch.js';
import { Hud } from './ui/hud.js';
import { Invite } from './ui/invite.js';
import { Lobby } from './ui/lobby.js';
import { showLoading } from './ui/map.js';
import { Menu } from './ui/menu.js';
import { Offers } from './ui/offer.js';
import { askPassword } from './ui/password.js';
import { PausePanel } from './ui/pause.js';
import { ProfileScreen, showsToFriends } from './ui/profile.js';
import { showReward } from './ui/progress.js';
import { RoomBrowser } from './ui/rooms.js';
import { wireRoundButtons } from './ui/round.js';
import { currentScreen, showScreen } from './ui/screens.js';
import { screenOf, showStage, wireEventButtons } from './ui/stage.js';
import { Ties } from './ui/ties.js';

export class Seat {
  // The latest request for a seat, kept up to date so that it can be made again.
  #request = {};
  #company = { names: [], hosting: false };
  // The screen that the flow is on. A failure covers it until the player has answered that.
  #screen = 'menu';
  #covered = false;
  #finished = false;
  #matched = false;

  constructor(game, arena) {
    this.game = game;
    this.arena = arena;
    this.menu = new Menu((request) => (!request.resume || game.offer(null)) && this.#sit(request));
    this.couch = new Couch(game);
    this.ties = new Ties(game);
    this.profile = new ProfileScreen(game, this.ties);
    this.lobby = new Lobby(game, this.ties, this.couch, ({ name, ...change }) => (name ? this.menu.setName(name) : Object.assign(this.#request, change)));
    this.rooms = new RoomBrowser(game, ({ code, hasPassword }) => (hasPassword ? this.#askPassword({ code, listed: true }) : this.#sit({ code, listed: true })));
    this.invite = new Invite(game);
    this.chat = new Chat(game);
    this.hud = new Hud(game.looks);
    this.offers = new Offers(game, this.couch);
    this.pause = new PausePanel(game, this.ties);

    for (const id of ['cancel', 'back', 'password-back', 'migrating-leave', 'fetch-leave']) $(id).onclick = () => this.#leave();
    $('fetch-accept').onclick = () => game.fetch();
    $('retry').onclick = () => this.#sit(this.#request);
    $('carry-on').onclick = () => this.#uncover();
    wireEventButtons((event) => this.#ask(event));
    wireRoundButtons(game, () => this.pause.hold(false));

    // The kit stepped away when the page went into the back/forward cache.
    addEventListener('pageshow', (event) => event.persisted && this.begin());
    document.addEventListener('visibilitychange', () => {
      if (document.hidden && this.#request.alone && !options.bot) this.pause.hold(true);
    });
  }

  begin() {
    const ticket = options.classic ? null : savedTicket();
    const lone = !options.join || options.join === ticket?.code ? loneRun() : null;
    if (options.bench) this.#sit({ alone: true, bots: 3, startAtOnce: true });
    // Its room has ended with it, so it opens another.
    else if (lone && this.game.offer(lone.save)) this.#sit({ ...lone.request, resume: true, startAtOnce: true });
    // The kit gives up the token's seat if the link is to another room.
    else if (options.join || ticket) this.#sit({ code: options.join || ticket.code, token: ticket?.token, watch: options.watch });
    else this.#showMenu();
  }

  #showMenu() {
    this.couch.clear();
    showScreen('menu');
    if (misfits.length) showAlert({ title: 'The address asks for what the game does not have', advice: misfits.join(' ') });
  }

  // Opens a room on the step that a replay has offered.
  playOffer() {
    this.#sit({ resume: true });
  }

  // Takes a frame's news: see player.News.
  take(news) {
    if (!news) return;
    if (news.looks) this.#dress(news.looks);
    if (news.standing) {
      this.ties.show(news.standing);
      this.profile.show(news.standing);
      showReward(news.standing, this.ties);
    }
    if (news.continue !== undefined) this.menu.showContinue(news.continue);
    if (news.rooms) this.rooms.show(news.rooms);
    if (news.friendsRooms) this.rooms.showFriends(news.friendsRooms);
    if (news.ticket) this.#keep(news.ticket);
    if (news.connection) showConnection(news.connection);
    if (news.lobby) {
      this.invite.show(news.lobby.code);
      this.lobby.show(news.lobby);
    }
    if (news.loading) showLoading(news.loading);
    if (news.fetch) showFetch(news.fetch);
    if (news.spawned) this.arena.setNames(news.spawned);
    if (news.started) this.#startRun();
    if (news.company) this.#meet(news.company);
    if (news.hud) {
      this.hud.show(news.hud);
      this.offers.show(news.hud.offers);
      this.pause.follow(news.hud);
    }
    if (news.waiting) this.hud.showWaiting(news.waiting);
    for (const notice of news.notices ?? []) {
      this.hud.announce(notice);
      this.arena.celebrate(notice.kind);
      play(notice.kind);
    }
    for (const line of news.chat ?? []) this.chat.show(line);
    for (const pointer of news.pointers ?? []) this.arena.pointers.move(pointer);
    if (news.freshRound) this.arena.reset();
    if (news.result) {
      keepLoneRun(null);
      this.#finished = news.result.outcome !== 'abandoned';
      showResult(news.result, this.#company, this.game.looks);
    }
    if (news.stage) this.#follow(news.stage);
    if (news.failure) this.#fail(news.failure, news.keepsSeat);
  }

  // Every part holds the one object, so it changes in place.
  #dress(looks) {
    Object.assign(this.game.looks, looks);
    this.arena.stage.view.forgetSprites();
    this.lobby.offerHeroes();
  }

  #follow(stage) {
    showStage(stage);
    this.invite.showLock(stage);
    this.chat.offer(stage.online && !['menu', 'opening', 'fault'].includes(stage.screen));
    this.#matched = stage.matched;
    showRematch(stage, this.#request.alone);
    if (stage.matched) this.invite.show(''); // Nobody can join strangers by a link.
    if (screenOf(stage) === this.#screen) return;
    this.#screen = screenOf(stage);
    if (['menu', 'failed'].includes(this.#screen)) showFetch({});
    // A party that moves on takes the player with it.
    if (!this.#covered || (stage.online && ['search', 'match', 'countdown'].includes(this.#screen))) this.#uncover();
  }

  #uncover() {
    this.#covered = false;
    showScreen(this.#screen);
  }

  #ask(event) {
    this.#covered = false;
    if (!this.game.ask(event)) this.#forgetSeat();
  }

  #sit(request) {
    const whole = { ...request, name: this.menu.name(), couch: this.couch.players, showToFriends: showsToFriends(), bot: options.bot, steps: options.steps };
    const refusal = this.game.sit(whole);
    if (refusal) return this.#refuse(request, refusal);
    this.#request = whole;
    if (!request.token) saveTicket(null);
    // Until it has started, a reload is to try the same again.
    if (!request.resume || !request.startAtOnce) keepLoneRun(null);
    this.lobby.reset();
    this.chat.reset();
    showFetch({});
    this.invite.show('');
    showConnection({});
    $('opening-text').textContent = request.token ? 'Returning to your seat'
      : request.code ? 'Looking for the room' : request.alone ? 'Getting ready' : 'Opening a room';
    this.#screen = 'opening';
    this.#uncover();
  }

  #refuse({ code = '' }, refusal) {
    if (!currentScreen()) { // It was an invite link's request.
      $('code').value = code;
      showScreen('menu');
    }
    showAlert(refusal);
  }

  #askPassword(request) {
    askPassword(Boolean(request.password), (password) => this.#sit({ ...request, password }));
  }

  #keep(ticket) {
    saveTicket(ticket);
    Object.assign(this.#request, ticket);
    this.invite.show(ticket.code);
  }

  #meet(company) {
    this.#company = company;
    this.hud.setCompany(company);
    this.arena.setNames(company.names);
    this.offers.setCompany(company);
    this.pause.setCompany(company);
    const { alone, password, title } = this.#request;
    const lone = company.hosting && !company.guests?.length && !this.#matched;
    keepLoneRun(lone ? { alone, password, title, public: this.#request.public } : null);
  }

  #fail(failure, keepsSeat) {
    if (!failure.retry) keepLoneRun(null);
    // The seat may still be there after a fault of the network.
    if (!keepsSeat && (!failure.retry || failure.cause === 'unknownSeat')) {
      saveTicket(null);
      delete this.#request.token;
    }
    // A reload must not knock again.
    if (failure.cause === 'kicked') forgetInvitation();
    showFetch({});
    // A result stands when the room closes behind it.
    if (this.#screen === 'end' && this.#finished && failure.reason !== 'desync') return;
    this.#covered = true;
    if (failure.cause === 'wrongPassword') this.#askPassword(this.#request);
    else showFailure(failure, keepsSeat);
  }

  #startRun() {
    if (!this.#request.resume || !this.#request.startAtOnce) keepSave(null);
    delete this.#request.resume; // To try again must not undo what is played from here.
    this.hud.reset();
    this.offers.reset();
    this.pause.reset();
    this.arena.reset();
  }

  #leave() {
    this.game.leave();
    this.#forgetSeat();
    this.#screen = null; // The next news shows the menu, with its buttons.
    this.#covered = false;
  }

  #forgetSeat() {
    this.couch.clear();
    saveTicket(null);
    keepLoneRun(null);
    forgetInvitation();
  }
}

// Shows a player.Connection.
function showConnection({ text = '', share = 0 }) {
  $('connection').hidden = !text;
  setText($('connection-text'), text);
  $('connection-bar').hidden = !share;
  setShare($('connection-bar'), share);
}
