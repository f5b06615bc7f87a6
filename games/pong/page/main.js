// Wires the page together.

import { guardDoubleClicks } from "./clicks.js";
import { findCode, inviteLink } from "./links.js";
import { describe, scoreboardNames } from "./narrator.js";
import { Playout } from "./playout.js";
import { Seat } from "./seat.js";
import { Speaker } from "./sounds.js";
import { Steering } from "./steering.js";
import { preferences } from "./storage.js";
import { Table } from "./table.js";

const TICK_MS = 1000 / 60;
const LONGEST_FRAME = 15; // The most ticks that one frame may play out.
const NAME_LENGTH = 20;
const IN_MATCH = ["ready", "serving", "playing"];

const element = (id) => document.getElementById(id);
const isTyping = () => document.activeElement === element("name");
const table = new Table(element("table"));
const steering = new Steering(() => table.fieldHeight);
const playout = new Playout();
const speaker = new Speaker();
let drawnSitting = null;
let copiedCode = null;

const seat = new Seat((state) => {
  if (seat.sitting !== drawnSitting) playout.clear();
  drawnSitting = seat.sitting;
  if (state) {
    playout.push(state);
    steering.see(state[seat.sitting.player].y);
  }
  render();
});

/** Even an unchanged value would have the browser lay the page out again, 60 times a second. */
function set(target, key, value) {
  if (target[key] !== value) target[key] = value;
}

const write = (id, text) => set(element(id), "textContent", text);

/** Bring every word and button up to date. A hidden tab draws no frames, so messages call this. */
function render() {
  const { sitting } = seat;
  const { showing, headline, detail, choices, news, banner, title = headline } = describe(seat, performance.now());
  const begins = IN_MATCH.includes(showing) && !IN_MATCH.includes(document.body.dataset.showing);
  if (begins && (showing === "ready" || document.hidden)) speaker.play("found");
  set(document.body.dataset, "showing", showing);
  set(document, "title", `${title} · Pong`);

  const typing = isTyping();
  const asks = choices.includes("ask") && element("ask").hidden;
  for (const choice of element("choices").children) {
    set(choice, "hidden", !(choices.includes(choice.id) || (typing && choice.id === "name")));
  }
  set(element("notice"), "hidden", !(headline || typing));
  if (asks) element("password").select();
  write("headline", headline);
  write("detail", headline ? detail : "The match has begun. Enter, or a touch on the table, keeps this name.");
  write("news", headline && news);
  write("banner", banner);

  scoreboardNames(sitting).forEach((name, side) => {
    write(`name${side + 1}`, name);
    write(`score${side + 1}`, String(sitting?.score[side] ?? 0));
    element(`name${side + 1}`).classList.toggle("mine", side === sitting?.side);
  });
  set(element("link"), "value", inviteLink(sitting?.code));
  write("copy", sitting?.code === copiedCode ? "Copied" : "Copy");
  write("room", sitting ? `Room ${sitting.code}` : "");
  write("sound", speaker.on ? "Sound on" : "Sound off");
  set(element("leave"), "disabled", seat.status === "out" && !seat.linked);
}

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
    speaker.play(player === seat.sitting?.player ? good : bad);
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

/** The server counts code points, and `maxlength` would count an emoji as two. */
const clipped = (name) => [...name].slice(0, NAME_LENGTH).join("");

function rename(name) {
  element("name").value = clipped(name.trim()).trim();
  preferences.set("name", element("name").value);
  seat.rename(element("name").value);
}

/** Unfocus the text box, to free the keys and hide a phone's keyboard. "change" may not fire. */
function finishTyping() {
  document.activeElement.blur();
  rename(element("name").value);
}

/** Go somewhere else, at the press of a button or the sending of a form. */
function onChoice(id, kind, go) {
  element(id).addEventListener(kind, (event) => {
    event.preventDefault();
    finishTyping();
    go();
  });
}

onChoice("ask", "submit", () => seat.connect(element("password").value));
onChoice("accept", "click", () => seat.connect());
onChoice("join", "submit", () => seat.enter({ room: findCode(element("code").value) }));
onChoice("friend", "click", () => seat.enter({ private: 1 }));
onChoice("find", "click", () => seat.enter({}));
onChoice("anyone", "click", () => seat.enter({}));
onChoice("another", "click", () => seat.findAnother());
onChoice("leave", "click", () => seat.leave());

function checkCode() {
  const box = element("code");
  box.setCustomValidity(findCode(box.value) ? "" : "Give a room's link, or its code of 5 letters or digits.");
}

element("code").addEventListener("input", checkCode);
element("name").addEventListener("input", ({ target, isComposing }) => {
  if (!isComposing && target.value !== clipped(target.value)) target.value = clipped(target.value);
});
element("name").addEventListener("change", ({ target }) => rename(target.value));
element("name").addEventListener("keydown", ({ key, isComposing }) => key === "Enter" && !isComposing && finishTyping());
addEventListener("pointerdown", ({ target }) => isTyping() && !target.closest("#notice") && finishTyping());
element("sound").addEventListener("click", () => {
  speaker.on = !speaker.on;
  preferences.set("sound", speaker.on ? "on" : "off");
  render();
});
element("copy").addEventListener("click", () => {
  // navigator.clipboard is missing from a page that came over plain HTTP.
  element("link").select();
  if (document.execCommand("copy")) copiedCode = seat.sitting.code;
  element("link").blur();
});

const name = new URLSearchParams(location.search).get("name") ?? preferences.get("name");
if (name !== null) rename(name);
speaker.on = preferences.get("sound") !== "off";
guardDoubleClicks();
checkCode();
// A link leads straight to its room, once the player has had the chance to give a name.
if (seat.remembered || (seat.linked && name !== null)) seat.connect();
else render();
requestAnimationFrame(frame);
