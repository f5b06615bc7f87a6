// The connection to /pong. The session id lasts as long as the tab, so a reload takes the seat back.
// While the tab is in a private room, the page's own address names it, and so is an invite.
//
// A front door redirects the page to a server. A lost connection is then tried at the server and at
// the door in turn, so either may be down, and both are asked for the same room.

import { inviteLink, linkedCode } from "./links.js";
import { Sitting } from "./sitting.js";
import { tab } from "./storage.js";

const SILENCE_MS = 4000;
const REDIAL_MS = 1000;
const QUEUE_MS = 130_000; // A door may wait two minutes for its fleet to grow.
const PLACEMENTS = 4; // Redirects to follow: a server may fill just after the door has named it.

/** Secrets travel in a header, since proxies log URLs. */
function subprotocols(secrets) {
  const query = new URLSearchParams(Object.entries(secrets).filter(([, value]) => value));
  const base64url = btoa(query).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return ["backcourt", `backcourt.query.${base64url}`];
}

export class Seat {
  status = "out"; // Or "connecting", "locked" until a password is given, or "seated".
  reason = ""; // Why the player is not seated, if they did not choose it.
  linked = linkedCode(); // The room in the address that was opened, until the player goes anywhere.
  sitting = null; // It outlasts a lost connection.
  loss = null; // Until the next point: whether a `restart` took the tab's seat, and whether a `match` with it.
  told = null; // The newest `game:notice` of this connection, and `at` what time it came.
  #changed;
  #socket = null;
  #timer = 0;
  #password = tab.get("password");
  #server = tab.get("server"); // As host:port, if a door has named one.
  #room = this.#server && tab.get("room");
  #atServer = Boolean(this.#server);
  #placements = 0;
  #wish = { room: this.linked ?? tab.get("room") }; // Where to play, as a query.
  #referred = false; // Whether the room in #wish is only the server's suggestion.
  #name = "";
  #process = null; // What the server calls itself, until it restarts.
  #restarted = true; // Until the process that gave the tab its seat has answered again.

  /** `changed(state)` is called whenever there is more to show, with the game's state if one has come. */
  constructor(changed) {
    this.#changed = changed;
    if (this.#wish.room !== tab.get("room")) this.#remember(null, null);
    // A page that is left may be kept alive for the Back button, and its socket with it.
    addEventListener("pagehide", () => this.#hangUp());
    addEventListener("pageshow", ({ persisted }) => persisted && this.status !== "out" && this.connect());
  }

  /** Whether the tab had a seat when the page was loaded, or has one now. */
  get remembered() {
    return Boolean(tab.get("room"));
  }

  connect(password = this.#password) {
    this.#hangUp();
    if (this.status !== "connecting") this.reason = "";
    [this.status, this.linked, this.#password] = ["connecting", null, password];
    const url = new URL("pong", location.href);
    url.protocol = location.protocol === "https:" ? "wss:" : "ws:";
    if (this.#atServer) url.host = this.#server;
    const query = { ...(this.#room ? { room: this.#room } : this.#wish), name: this.#name, roster: 1 };
    for (const [key, value] of Object.entries(query)) if (value) url.searchParams.set(key, value);
    this.#socket = new WebSocket(url, subprotocols({ sessionId: tab.get("sessionId"), password }));
    this.#socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    this.#socket.onclose = () => this.#lose();
    this.#wait(() => this.#lose(), 2 * SILENCE_MS);
    this.#changed();
  }

  /** Give up the seat for one in `{room}`, in a new `{private: 1}` room, or with `{}` in any. */
  enter(wish) {
    this.#giveUp();
    this.#wish = wish;
    this.connect();
  }

  findAnother() {
    this.#send("player:next");
    [this.status, this.sitting] = ["connecting", null];
    this.#changed();
  }

  leave() {
    this.#giveUp();
    this.#changed();
  }

  rename(name) {
    if (name !== this.#name) this.#send("player:name", { name });
    this.#name = name;
  }

  move(dy) {
    if (this.#socket?.bufferedAmount < 1000) this.#send("player:move", { dy });
  }

  #send(action, payload = {}) {
    if (this.status !== "seated" || !this.#socket) return;
    this.#socket.send(JSON.stringify({ sessionId: this.sitting.session, action, payload }));
  }

  #receive({ action, payload }) {
    this.#wait(() => this.#lose(), SILENCE_MS);
    // Until `game:init`, states and rosters are those of a room that the player is leaving.
    if (action === "game:setState" && this.status === "seated") {
      this.sitting.takeState(payload);
      if (payload.contact === "goal") this.loss = null;
      this.#changed(payload);
    } else if (action === "game:room" && this.status === "seated") {
      this.sitting.takeRoom(payload);
      tab.set("opponent", this.sitting.opponent);
      this.#show(payload.private ? this.sitting.code : null);
    } else if (action === "game:hello") {
      this.#process = payload.server;
      if (payload.server === tab.get("process")) this.#restarted = false;
    } else if (action === "game:init") {
      this.#seated(payload);
    } else if (action === "game:refer") {
      this.enter({ room: payload.room });
      this.#referred = true;
    } else if (action === "game:redirect") {
      const host = payload.host.includes(":") ? `[${payload.host}]` : payload.host;
      this.#server = `${host || location.hostname}:${payload.port}`;
      this.#atServer = true;
      this.connect();
    } else if (action === "game:notice") {
      if (this.status !== "seated") this.#wait(() => this.#lose(), QUEUE_MS);
      this.told = { message: payload.message, at: performance.now() };
      this.#changed();
    } else if (action === "game:error" && payload.closing) {
      // A server that stops has no seat to give back, and its door may know of another server.
      if (payload.retry && this.#atServer && this.status !== "seated") this.#room = null;
      if (payload.retry) this.#lose(payload.message);
      else this.#refused(payload.message);
    }
  }

  #seated(init) {
    if (init.sessionId !== tab.get("sessionId")) this.loss = this.#findLoss();
    if (!this.sitting?.isFor(init)) this.sitting = new Sitting(init);
    [this.status, this.reason, this.told, this.#restarted] = ["seated", "", null, true];
    // The player may have finished typing a name while the connection was being made.
    if (this.#name !== (new URL(this.#socket.url).searchParams.get("name") ?? "")) this.#send("player:name", { name: this.#name });
    tab.set("sessionId", init.sessionId);
    tab.set("process", this.#process);
    tab.set("password", this.#password);
    this.#remember(this.#atServer ? this.#server : null, init.room);
  }

  /** Say why the tab's seat is gone, or return null if it had none or has been sent elsewhere. */
  #findLoss() {
    return this.remembered ? { restart: this.#restarted, match: Boolean(tab.get("opponent")) } : null;
  }

  #refused(reason) {
    const [seated, locked] = [this.status === "seated", reason.includes("password")];
    const askAgain = (this.#server || this.#referred) && !seated && !locked && ++this.#placements < PLACEMENTS;
    if (this.#referred) [this.#wish, this.#referred] = [{}, false];
    this.#hangUp();
    if (askAgain) {
      [this.#server, this.#room, this.#atServer] = [null, null, false];
      this.#wait(() => this.connect(), REDIAL_MS / 3);
      return;
    }
    const loss = seated ? null : this.#findLoss();
    // If another tab has taken the seat, playing again here must not take it back.
    if (!locked) this.#giveUp();
    [this.status, this.reason, this.loss, this.#placements] = [locked ? "locked" : "out", reason, loss, 0];
    this.#changed();
  }

  #giveUp() {
    this.#send("player:leave");
    this.#hangUp();
    this.#remember(null, null);
    this.#show(null);
    tab.set("sessionId", null);
    Object.assign(this, { status: "out", reason: "", linked: null, sitting: null, loss: null });
  }

  /** Put a room in the page's address, and ask for it if the seat is lost. */
  #show(room) {
    [this.#wish, this.#referred] = [{ room }, false];
    if (location.href !== inviteLink(room)) history.replaceState(null, "", inviteLink(room));
  }

  #remember(server, room) {
    [this.#server, this.#room, this.#atServer] = [server, server && room, Boolean(server)];
    if (server) this.#placements = 0;
    tab.set("server", server);
    tab.set("room", room);
  }

  /** A reason that the server gave stays, while further calls go unanswered. */
  #lose(reason = this.reason || "the server does not answer") {
    this.#atServer = Boolean(this.#room && (this.status === "seated" || !this.#atServer));
    this.#hangUp();
    [this.status, this.reason, this.#restarted] = ["connecting", reason, true];
    this.#wait(() => this.connect(), REDIAL_MS);
    this.#changed();
  }

  #wait(then, milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(then, milliseconds);
  }

  #hangUp() {
    clearTimeout(this.#timer);
    if (this.#socket) {
      this.#socket.onmessage = this.#socket.onclose = null;
      this.#socket.close();
    }
    this.#socket = this.told = null;
  }
}
