// Says in words what is happening. A *notice* has a name, a headline, a detail and the ids of the
// choices that it offers. *News* is what has just happened, and outlasts one notice.

const PLAYERS = ["player1", "player2"];
const UNNAMED = "Player";
const NEWS_STATES = 6 * 60; // How many states of play the news stays up for.
const MENU = ["find", "friend", "join", "name"];
const LOSSES = {
  restart: "The server has restarted, and your match is gone.",
  absence: "You were away for too long, and lost your seat.",
};

const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

export class Narrator {
  news = "";
  score = [0, 0];
  #me = null;
  #code = null;
  #room = null;
  #roomAt = 0;
  #winner = null;
  #statesPlayed = 0;

  seated(player, code, loss) {
    if (loss || code !== this.#code) [this.#room, this.#winner, this.score] = [null, null, [0, 0]];
    if (loss) this.#report(LOSSES[loss]);
    [this.#me, this.#code] = [player, code];
  }

  roomChanged(room) {
    if (this.#room?.names[this.#other] && !room.names[this.#other]) {
      const [mine, theirs] = this.#other ? this.score : this.score.toReversed();
      const result = `You ${this.#winner === this.#me ? "won" : "lost"} ${mine}-${theirs}.`;
      const at = mine + theirs ? ` at ${mine}-${theirs}` : "";
      this.#report(this.#winner ? `${result} ${this.#opponent} has left.` : `${this.#opponent} has left${at}.`);
    }
    [this.#room, this.#roomAt] = [room, performance.now()];
  }

  forget() {
    [this.news, this.#me, this.#code] = ["", null, null];
  }

  nameOf(player) {
    const name = this.#room.names[PLAYERS.indexOf(player)];
    if (player === this.#me) return name === UNNAMED ? "" : name;
    return name === UNNAMED ? "Opponent" : name || (this.#room.bots ? "Bot" : "");
  }

  connecting(detail) {
    return { showing: "connecting", headline: this.#me ? "Reconnecting…" : "Connecting…", detail };
  }

  left() {
    return { showing: "left", headline: "Pong", detail: "First to 11.", choices: MENU };
  }

  refused(reason, loss) {
    const locked = reason.includes("password");
    this.forget();
    if (loss && !locked) this.#report(LOSSES[loss]);
    const [headline, choices] = locked ? ["Password", ["ask"]] : ["Not connected", MENU];
    return { showing: "refused", headline, detail: sentence(reason), choices };
  }

  describe(state) {
    const { phase, winner, wait } = state;
    const { away, hold, start, stage } = this.#room;
    if (stage !== "voting" || winner) [this.score, this.#winner] = [PLAYERS.map((each) => state[each].score), winner];
    const held = away.length ? `${this.#opponent} has dropped. Their seat is held for ${this.#left(hold)} s.` : "";
    if (this.#winner) {
      const rematch = stage ? "The others are voting on a rematch." : `Rematch in ${Math.max(Math.ceil(wait / 60), 1)}`;
      const [showing, headline] = this.#winner === this.#me ? ["won", "You won!"] : ["lost", "You lost"];
      return { showing, headline, detail: held || rematch, choices: this.#room.private ? [] : ["another"] };
    }
    if (held) return { showing: "paused", headline: "Paused", detail: held, choices: ["another"] };
    if (phase !== "waiting") {
      if (++this.#statesPlayed > NEWS_STATES) this.news = "";
      return { showing: phase };
    }
    if (start !== null) {
      const detail = `Your paddle is the ${this.#other ? "blue one, on the left" : "orange one, on the right"}.`;
      return { showing: "ready", headline: `Get ready: ${this.#left(start)}`, detail };
    }
    return this.#waiting();
  }

  #waiting() {
    const room = this.#room;
    if (room.stage === "waiting" || room.stage === "voting") {
      const detail = "The match starts when the others are ready.";
      return { showing: "gathering", headline: "Waiting room", detail, choices: ["name"] };
    }
    if (room.names[this.#other]) return { showing: "serving" };
    if (room.private) {
      const detail = `Send them this link, or the code ${this.#code}.`;
      return { showing: "inviting", headline: "Waiting for your friend", detail, choices: ["invite", "name", "find"] };
    }
    const detail = "The next to arrive will play you.";
    return { showing: "waiting", headline: "Waiting for an opponent", detail, choices: MENU.slice(1) };
  }

  get #other() {
    return 1 - PLAYERS.indexOf(this.#me);
  }

  get #opponent() {
    const name = this.#room.names[this.#other];
    return name === UNNAMED ? "Your opponent" : `\u2068${name}\u2069`; // Isolates right-to-left names.
  }

  /** Count down from seconds that the server gave with the room. */
  #left(seconds) {
    return Math.max(Math.ceil(seconds - (performance.now() - this.#roomAt) / 1000), 1);
  }

  #report(news) {
    [this.news, this.#statesPlayed] = [news, 0];
  }
}
