// Turns drags and keys into moves, at most one in a tick.
//
// A drag sets a goal, which is sent as moves no longer than a paddle makes in a tick. Moves that reach
// the server in one tick are limited together, so the paddle may stop short. The rest is then resent.

const LONGEST_MOVE = 0.05;
const TRAVEL = 0.4; // How far a paddle can go from the centre, either way.
const KEY_SPEED = 0.025;
const KEYS = { KeyW: 1, ArrowUp: 1, KeyS: -1, ArrowDown: -1 };
// How many states a paddle must stand still to count as stopped: after it has moved in this drag,
// and before it has, when the server's answer may still be on its way.
const SETTLED = 6;
const UNANSWERED = 60;

const limited = (value, most) => Math.max(-most, Math.min(most, value));

export class Steering {
  #down = new Set();
  #fingers = new Map(); // The height of each finger that is down. The first to touch steers.
  #goal = null;
  #owed = 0;
  #ticks = 0;
  #seen = 0.5;
  #still = 0;
  #answered = false;

  /** `fieldHeight()` gives the field's height in CSS pixels. */
  constructor(fieldHeight) {
    addEventListener("keydown", ({ code, target }) => {
      if (code in KEYS && !(target instanceof HTMLInputElement)) this.#down.add(code);
    });
    addEventListener("keyup", ({ code }) => this.#down.delete(code));
    addEventListener("blur", () => this.#down.clear());
    addEventListener("pointerdown", ({ button, pointerId, clientY, isPrimary, target }) => {
      if (isPrimary) this.#fingers.clear(); // An earlier finger's lift may have been missed.
      if (button === 0 && !target.closest("input, button")) this.#fingers.set(pointerId, clientY);
    });
    addEventListener("pointermove", ({ pointerId, clientY }) => {
      if (!this.#fingers.has(pointerId)) return;
      const [[steering, y]] = this.#fingers;
      if (pointerId === steering) this.#drag((y - clientY) / fieldHeight());
      this.#fingers.set(pointerId, clientY);
    });
    for (const name of ["pointerup", "pointercancel"]) {
      addEventListener(name, ({ pointerId }) => this.#fingers.delete(pointerId));
    }
  }

  /** Take the height of the player's paddle in each state. */
  see(y) {
    this.#still++;
    if (y !== this.#seen) [this.#seen, this.#still, this.#answered] = [y, 0, true];
    if (this.#goal !== null && this.#still > (this.#answered ? SETTLED : UNANSWERED)) {
      const arrived = Math.abs(this.#goal - y) < 1e-6;
      this.#owed = arrived ? 0 : this.#goal - y;
      // A goal that has been reached is kept a while, as a move that was sent again may yet land.
      if (arrived && !this.#answered) this.#goal = null;
      this.#answered = false;
    }
  }

  /** Return the move to send in a frame that has taken `ticks` ticks, or 0. */
  move(ticks) {
    const way = Math.sign([...this.#down].reduce((sum, code) => sum + KEYS[code], 0));
    if (way) [this.#goal, this.#owed] = [null, this.#owed + way * KEY_SPEED * ticks];
    // The spare half tick lets frames at 60 Hz all send, though they come a little early or late.
    this.#ticks = Math.min(this.#ticks + ticks, 1.5);
    if (this.#ticks < 1) return 0;
    this.#ticks--;
    const dy = limited(this.#owed, LONGEST_MOVE);
    this.#owed = way ? 0 : this.#owed - dy;
    if (dy) this.#still = 0;
    return dy;
  }

  #drag(dy) {
    const start = this.#goal ?? this.#seen;
    this.#answered &&= this.#goal !== null;
    this.#goal = 0.5 + limited(start + dy - 0.5, TRAVEL);
    this.#owed += this.#goal - start;
  }
}
