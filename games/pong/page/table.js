// Draws the table. The simulated ball is a point, so the field is inset by its radius.

const COLORS = { player1: "#4cc9ff", player2: "#ff9636" };
const BALL = "#fff6dc";
const FACES = { player1: 0.03, player2: 0.97 };
const PADDLE = 0.2;
const SERVE_WAIT = 60;
const TRAIL_TICKS = 11;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

export class Table {
  #canvas;
  #pen;
  #trail = [];
  #sparks = [];

  constructor(canvas) {
    this.#canvas = canvas;
    this.#pen = canvas.getContext("2d");
  }

  get #radius() {
    return Math.min(this.#canvas.clientWidth, this.#canvas.clientHeight) / 52;
  }

  get fieldHeight() {
    return this.#canvas.clientHeight - 2 * this.#radius;
  }

  /** Throw sparks from a place on the field, in a player's colour or else the ball's. */
  burst({ x, y }, count, player) {
    for (let n = 0; n < (calm.matches ? 0 : count); n++) {
      const angle = Math.random() * 2 * Math.PI;
      const speed = (0.2 + Math.random()) * Math.sqrt(count) * 0.15;
      const [vx, vy] = [Math.cos(angle) * speed, Math.sin(angle) * speed];
      this.#sparks.push({ x, y, vx, vy, gone: 0, left: 15 + Math.random() * count, player });
    }
  }

  draw(state, ticks) {
    const canvas = this.#canvas;
    const [width, height, r] = [canvas.clientWidth, canvas.clientHeight, this.#radius];
    const pixels = [width, height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
    const pen = this.#pen;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width, height);
    const place = ({ x, y }) => [2 * r + x * (width - 4 * r), height - r - y * (height - 2 * r)];

    const [x, y, ring] = [width / 2, height / 2, 6.5 * r];
    pen.setLineDash([1.2 * r, 1.7 * r]);
    for (const way of [-1, 1]) this.#line([x, y + way * (ring + 1.5 * r)], [x, y + way * y], r / 3, "#8fa6d8", 0.3);
    pen.setLineDash([]);
    this.#disc([x, y], ring, "#8fa6d8", 0.3, r / 4);
    if (!state) return;

    this.#drawTrail(state, ticks, place, r);
    if (state.phase === "serving") this.#drawServe(state, place, r, ring);
    pen.shadowBlur = 2.5 * r * devicePixelRatio;
    for (const [player, way] of [["player1", -1], ["player2", 1]]) {
      const [faceX, middle] = place({ x: FACES[player], y: state[player].y });
      const [at, half] = [faceX + way * 1.75 * r, (PADDLE / 2) * (height - 2 * r) - 0.75 * r];
      pen.shadowColor = COLORS[player];
      this.#line([at, middle - half], [at, middle + half], 1.5 * r, COLORS[player], 1);
    }
    pen.shadowColor = BALL;
    this.#disc(place(state.ball), r, BALL, 1);
    pen.shadowBlur = 0;
    this.#drawSparks(ticks, place, r);
  }

  #drawTrail({ ball, phase, rally }, ticks, place, r) {
    for (const point of this.#trail) point.age += ticks;
    const kept = this.#trail.filter((point) => point.age < TRAIL_TICKS);
    this.#trail = phase === "playing" ? [{ ...ball, age: 0 }, ...kept] : [];
    const color = rally ? COLORS[ball.vx > 0 ? "player1" : "player2"] : BALL;
    for (let n = 1; n < this.#trail.length; n++) {
      const [from, to] = [this.#trail[n - 1], this.#trail[n]];
      for (let share = 0; share < 1; share += 0.2) {
        const between = (key) => from[key] + (to[key] - from[key]) * share;
        const left = 1 - between("age") / TRAIL_TICKS;
        this.#disc(place({ x: between("x"), y: between("y") }), r * (0.2 + 0.8 * left), color, 0.25 * left);
      }
    }
  }

  #drawServe({ ball, wait }, place, r, ring) {
    const waited = 1 - wait / SERVE_WAIT;
    this.#disc(place(ball), r + (ring - r) * (1 - waited), BALL, 0.7 * waited, r / 5);
    const step = 0.022 / Math.hypot(ball.vx, ball.vy);
    for (let n = 1; n <= Math.min(4, waited * 6); n++) {
      const ahead = { x: ball.x + ball.vx * step * (n + 1), y: ball.y + ball.vy * step * (n + 1) };
      this.#disc(place(ahead), r * (0.42 - n / 22), BALL, 0.8);
    }
  }

  #drawSparks(ticks, place, r) {
    this.#sparks = this.#sparks.filter((spark) => (spark.left -= ticks) > 0);
    for (const spark of this.#sparks) {
      const [x, y] = place(spark);
      const at = (gone) => [x + spark.vx * gone * r, y + spark.vy * gone * r];
      const before = spark.gone;
      spark.gone += (18 - spark.gone) * Math.min(0.07 * ticks, 1);
      this.#line(at(before), at(spark.gone), r / 3.5, COLORS[spark.player] ?? BALL, Math.min(spark.left / 15, 1));
    }
  }

  #line(from, to, width, color, opacity) {
    const pen = Object.assign(this.#pen, { lineCap: "round", lineWidth: width, strokeStyle: color, globalAlpha: opacity });
    pen.beginPath();
    pen.moveTo(...from);
    pen.lineTo(...to);
    pen.stroke();
  }

  #disc(centre, radius, color, opacity, outline = 0) {
    const pen = Object.assign(this.#pen, { fillStyle: color, strokeStyle: color, lineWidth: outline, globalAlpha: opacity });
    pen.beginPath();
    pen.arc(...centre, radius, 0, 2 * Math.PI);
    if (outline) pen.stroke();
    else pen.fill();
  }
}
