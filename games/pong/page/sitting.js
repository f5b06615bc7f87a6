// What the server has said of one stay in one seat. Another seat starts a new sitting, with nothing kept.

export const PLAYERS = ["player1", "player2"];

export class Sitting {
  since = performance.now();
  room = null; // The newest `game:room`, which came at `roomAt`.
  roomAt = 0;
  state = null; // The newest `game:setState`.
  score = [0, 0];
  winner = null;
  departed = null; // The last opponent's name, score and winner, until somebody takes their seat.

  constructor({ sessionId, room, player }) {
    [this.session, this.code, this.player] = [sessionId, room, player];
    this.side = PLAYERS.indexOf(player);
  }

  isFor({ sessionId, room, player }) {
    return sessionId === this.session && room === this.code && player === this.player;
  }

  /** The name in the other seat, or "" while that seat is free. */
  get opponent() {
    return this.room?.names[1 - this.side] ?? "";
  }

  takeRoom(room) {
    const { opponent: name, score, winner } = this;
    [this.room, this.roomAt] = [room, performance.now()];
    if (this.opponent) this.departed = null;
    else if (name) this.departed = { name, score, winner };
  }

  /** A waiting room clears the table while it votes on a rematch, and the result outlasts that. */
  takeState(state) {
    this.state = state;
    if (this.room.stage === "voting" && !state.winner) return;
    [this.score, this.winner] = [PLAYERS.map((each) => state[each].score), state.winner];
  }
}
