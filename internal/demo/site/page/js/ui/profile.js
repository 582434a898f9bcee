// The profile screen: rank, coins, the shop, the day's challenge, the crew, friends, blocks, and the profile as a file.

import { icon } from '../art/icons.js';
import { recall, remember } from '../options.js';
import { play } from '../sound.js';
import { CrewTile } from './crew.js';
import { $, element, setLine, setRows, setText } from './dom.js';
import { saveFile } from './files.js';
import { challengeLine, count, keepingOf, showRank, showState } from './progress.js';
import { currentScreen, focusFirst, showScreen } from './screens.js';

const MAX_MIB = 64;
// A second press sooner than this, on any device, was not meant for the next level.
const BUY_AGAIN_MS = 500;

export const showsToFriends = () => $('show-to-friends').ariaPressed === 'true';

export class ProfileScreen {
  #cameFrom = 'menu';
  #standing = null;
  // The file that waits for the player's word.
  #chosen = null;
  #boughtAt = -Infinity;

  constructor(game, ties) {
    this.profile = game.profile;
    this.ties = ties;
    this.crew = new CrewTile(game);
    $('vigor-name').prepend(icon('heart'));
    for (const id of ['menu-profile', 'end-profile']) $(id).onclick = () => this.#open();
    $('profile-back').onclick = () => showScreen(this.#cameFrom);
    $('buy').onclick = () => this.#buy();
    $('profile-retry').onclick = () => this.profile.reopen((problem) => this.#say(problem ? 'It still does not open.' : ''));
    $('profile-export').onclick = () => this.#export();
    $('profile-import').onclick = () => $('profile-file').click();
    $('profile-file').onchange = ({ target }) => {
      if (target.files.length) this.#read(target.files[0]);
      target.value = ''; // or the same file could not be chosen twice
    };
    $('show-to-friends').ariaPressed = recall('showToFriends') === 'true';
    $('show-to-friends').onclick = () => remember('showToFriends', $('show-to-friends').ariaPressed = !showsToFriends());
    $('import-cancel').onclick = () => this.#offer(null);
    $('import-confirm').onclick = () => this.#import();
  }

  // Shows a player.Standing.
  show(standing) {
    const { kept, rank, coins, runs, vigor, challenge, blocked, friends, key } = this.#standing = standing;
    setText($('menu-standing'), kept ? `Rank ${rank} · ${count(coins, 'coin')}` : 'not kept');
    $('menu-standing').className = kept ? '' : 'bad';
    setLine($('lobby-keeping'), kept ? '' : `Nothing that you earn is kept. ${standing.problem}`);
    showState($('profile-keeping'), keepingOf(standing));
    setLine($('profile-problem'), kept ? standing.problem
      : `${standing.problem} You can play, but nothing is kept, and your upgrade and blocks do not apply.`);
    $('profile-retry').hidden = kept || this.#cameFrom !== 'menu';
    $('profile-figures').hidden = $('vigor').hidden = $('profile-export').hidden = !kept;
    $('show-to-friends').disabled = this.#cameFrom !== 'menu'; // A seat keeps the word that it was taken with.
    // A seat is bound to the key that it was taken with.
    $('profile-import').hidden = !kept || this.#cameFrom !== 'menu';

    showRank($('profile-rank'), standing);
    setText($('profile-coins'), coins.toLocaleString('en'));
    setText($('profile-runs'), runs.toLocaleString('en'));

    $('vigor-levels').replaceChildren(...Array.from({ length: vigor.maxLevel }, (_, i) => element('i', i < vigor.level ? 'bought' : '')));
    $('vigor-levels').ariaLabel = `Level ${vigor.level} of ${vigor.maxLevel}`;
    setText($('vigor-text'), `${vigor.health} more health a level, in every run.${vigor.level ? ` Now +${vigor.level * vigor.health}.` : ''}`);
    setText($('buy'), vigor.price ? `Buy for ${vigor.price}` : 'Complete');
    $('buy').disabled = !vigor.price || coins < vigor.price;

    setText($('daily-text'), challenge.text);
    showState($('daily-state'), challengeLine(challenge));

    $('blocked').hidden = blocked.length === 0;
    $('befriended').hidden = friends.length === 0;
    const rowOf = (kind) => (other) => [element('bdi', 'name', other.name || 'A player'), element('code', '', other.key.slice(0, 8)), this.ties.button(kind, other)];
    setRows($('blocked-list'), blocked, rowOf('block'));
    setRows($('friend-list'), friends, rowOf('friend'));
    this.crew.show(standing);
    setLine($('profile-key'), key && `Your key: ${key}`);
  }

  #open() {
    this.#cameFrom = currentScreen();
    this.#offer(null);
    this.#say('');
    this.crew.refresh();
    if (this.#standing) this.show(this.#standing);
    showScreen('profile');
  }

  #say(text) {
    setLine($('profile-status'), text);
  }

  #buy() {
    if (performance.now() - this.#boughtAt < BUY_AGAIN_MS) return;
    this.#boughtAt = performance.now();
    const problem = this.profile.buy();
    this.#say(problem ? `That was not bought: ${problem}.` : '');
    if (!problem) play('upgrade');
  }

  #export() {
    this.profile.export((problem, bytes) => {
      if (!problem) saveFile(bytes, 'progress', 'profile');
      this.#say(problem ? `The profile was not exported: ${problem}.` : 'Keep that file to yourself: whoever has it can play as you.');
    });
  }

  async #read(file) {
    try {
      if (file.size > MAX_MIB << 20) throw new Error(`it is larger than ${MAX_MIB} MiB`);
      const bytes = new Uint8Array(await file.arrayBuffer());
      const { problem, key, rank, coins, runs } = JSON.parse(this.profile.describe(bytes));
      if (problem) throw new Error(problem);
      const whose = key === this.#standing.key ? 'your own key' : `another key, ${key.slice(0, 8)}`;
      setText($('import-theirs'), `That file has rank ${rank}, ${count(coins, 'coin')}, ${count(runs, 'run')} and ${whose}.`);
      this.#say('');
      this.#offer(bytes);
    } catch (error) {
      this.#say(`That file will not do, and nothing has changed (${error.message}).`);
    }
  }

  #offer(bytes) {
    this.#chosen = bytes;
    $('import-question').hidden = !bytes;
    $('profile-buttons').hidden = Boolean(bytes);
    if (bytes) $('import-cancel').focus();
    else if (currentScreen() === 'profile') focusFirst();
  }

  #import() {
    const bytes = this.#chosen;
    this.#offer(null);
    this.#say('Importing…');
    $('profile').inert = true; // No seat may be taken while the key changes.
    this.profile.import((problem) => {
      $('profile').inert = false;
      this.#say(problem ? `The import failed (${problem}).` : 'The profile is imported.');
      focusFirst();
    }, bytes);
  }
}
