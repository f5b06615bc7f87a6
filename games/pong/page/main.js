// Wires the page together, and says in words what is happening.

import { Playout } from "./playout.js";
import { Seat } from "./seat.js";
import { Speaker } from "./sounds.js";
import { Steering } from "./steering.js";
import { Table } from "./table.js";

const TICK_MS = 1000 / 60;
const LONGEST_FRAME = 15; // Ticks.
const PLAYERS = ["player1", "player2"];

const element = (id) => document.getElementById(id);
const table = new Table(element("table"));
const steering = new Steering(() => table.fieldHeight);
const playout = new Playout();
const speaker = new Speaker();
let me = null;

function write(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/** Show a notice over the table, or none if there is no headline. */
function announce(showing, headline = "", detail = "") {
  document.body.dataset.showing = showing;
  element("notice").hidden = !headline;
  element("ask").hidden = showing !== "refused";
  write("headline", headline);
  write("detail", detail);
}

function describe({ phase, winner, wait }) {
  const rematch = `Rematch in ${Math.max(Math.ceil(wait / 60), 1)}`;
  if (phase === "waiting") announce(phase, "Waiting for an opponent", "Send this page's address to a friend.");
  else if (phase === "paused") announce(phase, "Paused", "Your opponent has dropped. Their seat is held for 15 seconds.");
  else if (phase !== "over") announce(phase);
  else if (winner === me) announce("won", "You won!", rematch);
  else announce("lost", "You lost", rematch);
}

const seat = new Seat({
  seated({ player, room }) {
    me = player;
    playout.clear();
    write("told", "");
    write("room", `Room ${room}`);
    PLAYERS.forEach((each, place) => {
      write(`name${place + 1}`, each === me ? "You" : "Opponent");
      element(`name${place + 1}`).classList.toggle("mine", each === me);
    });
  },
  state(state) {
    playout.push(state);
    steering.see(state[me].y);
    PLAYERS.forEach((each, place) => write(`score${place + 1}`, String(state[each].score)));
    describe(state);
  },
  told: (text) => write("told", text),
  lost: () => announce("connecting", me ? "Reconnecting…" : "Connecting…", "The server does not answer."),
  refused(reason) {
    const locked = reason.includes("password");
    announce("refused", locked ? "Password" : "Not connected", `${reason[0].toUpperCase()}${reason.slice(1)}.`);
    write("told", "");
    element("password").hidden = !locked;
    if (locked) element("password").select();
    // The room in the address may be full or gone. Play then finds another.
    if (reason.includes("room ")) history.replaceState(null, "", location.pathname);
  },
});

function react({ contact, ball, winner }, before) {
  // The ball leaves a paddle for the other side, and is served away from whoever scored.
  const player = ball.vx > 0 ? "player1" : "player2";
  if (contact === "wall") {
    table.burst(ball, 5);
    speaker.play("wall");
  } else if (contact === "paddle") {
    table.burst(ball, 14, player);
    speaker.play(player);
  } else if (contact === "goal") {
    const [good, bad] = winner ? ["won", "lost"] : ["scored", "conceded"];
    table.burst(before.ball, 50, player);
    speaker.play(player === me ? good : bad);
  }
}

let drawnAt = performance.now();

function frame(now) {
  requestAnimationFrame(frame);
  const ticks = Math.min(Math.max(now - drawnAt, 0) / TICK_MS, LONGEST_FRAME);
  drawnAt = now;
  const dy = steering.move(ticks);
  if (dy) seat.move(dy);
  table.draw(playout.advance(ticks, react), ticks);
}

element("ask").addEventListener("submit", (event) => {
  event.preventDefault();
  announce("connecting", "Connecting…");
  seat.connect(element("password").value || undefined);
});

element("sound").addEventListener("click", () => {
  speaker.on = !speaker.on;
  write("sound", speaker.on ? "Sound on" : "Sound off");
});

seat.connect();
requestAnimationFrame(frame);
