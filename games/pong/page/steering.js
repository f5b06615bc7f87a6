// Turns drags and keys into moves, at most one in a tick.

const LONGEST_MOVE = 0.05;
const KEY_SPEED = 0.025;
const KEYS = { KeyW: 1, ArrowUp: 1, KeyS: -1, ArrowDown: -1 };

const limited = (value, most) => Math.max(-most, Math.min(most, value));

export class Steering {
  #down = new Set();
  #finger = null;
  #owed = 0; // A drag that is faster than the paddle is paid out over the next ticks.
  #ticks = 0;

  /** `fieldHeight()` gives the field's height in CSS pixels. */
  constructor(fieldHeight) {
    addEventListener("keydown", (event) => {
      if (event.code in KEYS && !(event.target instanceof HTMLInputElement)) this.#down.add(event.code);
    });
    addEventListener("keyup", (event) => this.#down.delete(event.code));
    addEventListener("blur", () => this.#down.clear());
    addEventListener("pointerdown", (event) => {
      if (event.button === 0) this.#finger = { id: event.pointerId, y: event.clientY };
    });
    addEventListener("pointermove", (event) => {
      if (event.pointerId !== this.#finger?.id) return;
      this.#owed = limited(this.#owed + (this.#finger.y - event.clientY) / fieldHeight(), 1);
      this.#finger.y = event.clientY;
    });
    for (const name of ["pointerup", "pointercancel"]) {
      addEventListener(name, (event) => {
        if (event.pointerId === this.#finger?.id) this.#finger = null;
      });
    }
  }

  /** Return the move to send in a frame that has taken so many ticks, or 0. */
  move(ticks) {
    const way = Math.sign([...this.#down].reduce((sum, code) => sum + KEYS[code], 0));
    this.#owed += way * KEY_SPEED * ticks;
    // The spare half tick lets frames at 60 Hz all send, though they come a little early or late.
    this.#ticks = Math.min(this.#ticks + ticks, 1.5);
    if (this.#ticks < 1) return 0;
    this.#ticks--;
    const dy = limited(this.#owed, LONGEST_MOVE);
    this.#owed = way ? 0 : this.#owed - dy;
    return dy;
  }
}
