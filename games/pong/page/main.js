// Wires the page together.

import { Narrator } from "./narrator.js";
import { Playout } from "./playout.js";
import { Seat, inviteLink } from "./seat.js";
import { Speaker } from "./sounds.js";
import { Steering } from "./steering.js";
import { Table } from "./table.js";

const TICK_MS = 1000 / 60;
const LONGEST_FRAME = 15; // The most ticks that one frame may play out.
const NAME_LENGTH = 20;
const PLAYERS = ["player1", "player2"];

const element = (id) => document.getElementById(id);
const table = new Table(element("table"));
const steering = new Steering(() => table.fieldHeight);
const playout = new Playout();
const speaker = new Speaker();
const narrator = new Narrator();
let me = null;
let told = "";

function write(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/** Show a notice over the table, or none if it has no headline. */
function announce({ showing, headline = "", detail = "", choices = [] }) {
  document.body.dataset.showing = showing;
  const focused = document.activeElement.closest("#choices > *");
  if (focused && !choices.includes(focused.id)) finishTyping();
  element("notice").hidden = !headline;
  for (const choice of element("choices").children) choice.hidden = !choices.includes(choice.id);
  write("headline", headline);
  write("detail", detail);
  write("news", headline ? narrator.news : "");
  write("told", told || (headline ? "" : narrator.news));
}

function showUnseated(notice) {
  [me, told] = [null, ""];
  playout.clear();
  element("leave").hidden = true;
  for (const id of ["room", "name1", "name2"]) write(id, "");
  for (const id of ["score1", "score2"]) write(id, "0");
  announce(notice);
}

const seat = new Seat({
  seated({ player, room }, loss) {
    [me, told] = [player, ""];
    playout.clear();
    narrator.seated(player, room, loss);
    write("room", `Room ${room}`);
    write("copy", "Copy");
    element("link").value = inviteLink(room);
    element("leave").hidden = false;
  },
  room(room) {
    if (!me) return; // This state belongs to the room that the player is leaving.
    narrator.roomChanged(room);
    PLAYERS.forEach((each, place) => {
      const name = narrator.nameOf(each);
      write(`name${place + 1}`, each !== me ? name : name ? `${name} (you)` : "You");
      element(`name${place + 1}`).classList.toggle("mine", each === me);
    });
  },
  state(state) {
    if (!me) return;
    playout.push(state);
    steering.see(state[me].y);
    const notice = narrator.describe(state);
    narrator.score.forEach((points, place) => write(`score${place + 1}`, String(points)));
    announce(notice);
  },
  told: (text) => write("told", (told = text)),
  lost: () => announce(narrator.connecting("The server does not answer.")),
  refused(reason, loss) {
    showUnseated(narrator.refused(reason, loss));
    if (!element("ask").hidden) element("password").select();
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

function rename(name) {
  element("name").value = [...name.trim()].slice(0, NAME_LENGTH).join("").trim();
  localStorage.setItem("name", element("name").value);
  seat.rename(element("name").value);
}

/** Unfocus the text box, to free the keys and hide a phone's keyboard. "change" may not fire. */
function finishTyping() {
  document.activeElement.blur();
  rename(element("name").value);
}

function switchSound(on) {
  speaker.on = on;
  localStorage.setItem("sound", on ? "on" : "off");
  write("sound", on ? "Sound on" : "Sound off");
}

/** Go somewhere else, at the press of a button or the sending of a form. */
function onChoice(id, kind, go) {
  element(id).addEventListener(kind, (event) => {
    event.preventDefault();
    finishTyping();
    narrator.forget();
    showUnseated(narrator.connecting());
    go();
  });
}

onChoice("ask", "submit", () => seat.connect(element("password").value));
onChoice("join", "submit", () => {
  const codeOrLink = element("code").value;
  seat.enter({ room: codeOrLink.split("room=").at(-1).trim() });
});
onChoice("friend", "click", () => seat.enter({ private: 1 }));
onChoice("find", "click", () => seat.enter({}));
onChoice("another", "click", () => seat.findAnother());
onChoice("leave", "click", () => {
  seat.leave();
  announce(narrator.left());
});
element("name").addEventListener("change", ({ target }) => rename(target.value));
element("name").addEventListener("keydown", ({ key }) => key === "Enter" && finishTyping());
element("sound").addEventListener("click", () => switchSound(!speaker.on));
element("copy").addEventListener("click", () => {
  // navigator.clipboard is missing from a page that came over plain HTTP.
  element("link").select();
  if (document.execCommand("copy")) write("copy", "Copied");
  element("link").blur();
});

rename(new URLSearchParams(location.search).get("name") ?? localStorage.getItem("name") ?? "");
switchSound(localStorage.getItem("sound") !== "off");
seat.connect();
requestAnimationFrame(frame);
