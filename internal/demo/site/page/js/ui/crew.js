// The crew on the profile screen. It is shown only where the server keeps the profiles.

import { $, element, setLine, setRows, setText } from './dom.js';
import { currentScreen } from './screens.js';

// The server does not say when others change a crew, so an open screen asks.
const REFRESH_MS = 3000;

export class CrewTile {
  constructor(game) {
    this.profile = game.profile;
    this.offered = Boolean(game.config.profiles);
    $('crew-found').onclick = () => this.#act(this.profile.foundCrew($('crew-new-name').value));
    $('crew-invite').onclick = () => this.#act(this.profile.invite($('crew-invitee').value.trim()));
    if (this.offered) setInterval(() => currentScreen() === 'profile' && this.refresh(), REFRESH_MS);
  }

  refresh() {
    if (this.offered) this.profile.refresh();
  }

  // Shows a player.Standing.
  show({ kept, key, crew, invitations = [], friends, crewProblem }) {
    $('crew').hidden = !this.offered || !kept;
    const roster = crew?.roster ?? [];
    const mayInvite = roster.some((mate) => mate.key === key && (mate.rank === 'leader' || mate.rank === 'officer'));
    const nameOf = (mate) => (mate.key === key ? 'You' : friends.find((friend) => friend.key === mate.key)?.name || 'A player');

    setText($('crew-name'), crew?.name ?? 'You are in no crew.');
    $('crew-leave').hidden = !crew;
    $('crew-leave').onclick = () => this.#act(this.profile.leaveCrew(crew.id));
    $('crew-founding').hidden = Boolean(crew);
    $('crew-inviting').hidden = !mayInvite;
    setRows($('crew-roster'), roster, (mate) => [element('bdi', 'name', nameOf(mate)), element('code', '', mate.key.slice(0, 8)), element('span', 'hint', mate.rank)]);

    const uninvited = mayInvite ? friends.filter((friend) => !roster.some((mate) => mate.key === friend.key)) : [];
    setRows($('crew-friends'), uninvited, (friend) => [
      element('bdi', 'name', friend.name || 'A player'), element('code', '', friend.key.slice(0, 8)),
      this.#button('Invite', () => this.profile.invite(friend.key)),
    ]);
    setRows($('crew-invitations'), invitations, ({ id, name }) => [
      element('bdi', 'name', name), element('code', '', 'invites you'),
      this.#button('Join', () => this.profile.joinCrew(id)), this.#button('Decline', () => this.profile.leaveCrew(id)),
    ]);
    setLine($('crew-refusal'), crewProblem ?? '');
  }

  #button(label, act) {
    const button = element('button', `small ${label.toLowerCase()}`, label);
    button.onclick = () => this.#act(act());
    return button;
  }

  #act(problem) {
    setLine($('crew-status'), problem ? `That did not work: ${problem}.` : '');
    if (!problem) $('crew-new-name').value = $('crew-invitee').value = '';
  }
}
