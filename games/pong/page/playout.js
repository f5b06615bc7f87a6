// States arrive unevenly. They wait here for a tick or two, and are played out at an even pace.

const DELAY = 2; // How many ticks the picture stays behind the newest state.
const KEPT = 12;
const STEERING = 0.05;
const LEAP = 0.3; // A ball that moves further in one tick teleports, with no blending.

export class Playout {
  #states = [];
  #clock = 0; // In ticks after the first of #states.

  clear() {
    this.#states = [];
    this.#clock = 0;
  }

  push(state) {
    if (this.#states.push(state) > KEPT) this.#states.splice(0, KEPT - DELAY);
  }

  /** Return the state to draw, or null. `reach(state, before)` is called for each state passed. */
  advance(ticks, reach) {
    const states = this.#states;
    if (!states.length) return null;
    const last = states.length - 1;
    const steer = (last - DELAY - this.#clock - ticks) * Math.min(STEERING * ticks, 1);
    this.#clock = Math.min(this.#clock + Math.max(ticks + steer, 0), last);
    for (; this.#clock >= 1; this.#clock--) {
      const before = states.shift();
      reach(states[0], before);
    }
    const [from, to = from] = states;
    const share = Math.abs(to.ball.x - from.ball.x) > LEAP ? 0 : this.#clock;
    const between = (thing, key) => from[thing][key] + (to[thing][key] - from[thing][key]) * share;
    return {
      ...from,
      player1: { y: between("player1", "y") },
      player2: { y: between("player2", "y") },
      ball: { ...from.ball, x: between("ball", "x"), y: between("ball", "y") },
    };
  }
}
