// The connection to /pong. The session id lasts as long as the tab, so a reload takes the seat back.
// While the tab is in a private room, the page's own address names it, and so is an invite.
//
// A front door redirects the page to a server. A lost connection is then tried at the server and at
// the door in turn, so either may be down, and both are asked for the same room.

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

export function inviteLink(room) {
  return location.origin + location.pathname + (room ? `?room=${encodeURIComponent(room)}` : "");
}

export class Seat {
  #socket = null;
  #timer = 0;
  #session = null;
  #password = sessionStorage.getItem("password");
  #server = sessionStorage.getItem("server"); // As host:port, if a door has named one.
  #room = this.#server && sessionStorage.getItem("room");
  #atServer = Boolean(this.#server);
  #placements = 0;
  #wish = { room: new URLSearchParams(location.search).get("room") }; // Where to play, as a query.
  #referred = false; // Whether the room in #wish is only the server's suggestion.
  #code = null;
  #name = "";
  #process = null; // What the server calls itself, until it restarts.
  #loss = "restart";

  /**
   * `on` has the handlers `seated(init, loss)`, `room(room)`, `state(state)`, `told(text)`, `lost()` and
   * `refused(reason, loss)`. If the tab's earlier seat is gone, `loss` is "restart" or "absence".
   */
  constructor(on) {
    this.on = on;
    const linked = this.#wish.room?.toUpperCase();
    if (linked && linked !== sessionStorage.getItem("room")) this.#remember(null, null);
    // A page that is left may be kept alive for the Back button, and its socket with it.
    addEventListener("pagehide", () => this.#hangUp());
    addEventListener("pageshow", (event) => event.persisted && this.connect());
  }

  connect(password = this.#password) {
    this.#hangUp();
    this.#password = password;
    const url = new URL("pong", location.href);
    url.protocol = location.protocol === "https:" ? "wss:" : "ws:";
    if (this.#atServer) url.host = this.#server;
    const query = { ...(this.#room ? { room: this.#room } : this.#wish), name: this.#name, roster: 1 };
    for (const [key, value] of Object.entries(query)) if (value) url.searchParams.set(key, value);
    this.#socket = new WebSocket(url, subprotocols({ sessionId: sessionStorage.getItem("sessionId"), password }));
    this.#socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    this.#socket.onclose = () => this.#lose();
    this.#wait(() => this.#lose(), 2 * SILENCE_MS);
  }

  /** Give up the seat for one in `{room}`, in a new `{private: 1}` room, or with `{}` in any. */
  enter(wish) {
    this.leave();
    this.#wish = wish;
    this.connect();
  }

  findAnother() {
    if (!this.#send("player:next")) this.enter({});
  }

  leave() {
    this.#send("player:leave");
    this.#hangUp();
    this.#remember(null, null);
    this.#show(null);
    sessionStorage.removeItem("sessionId");
  }

  rename(name) {
    if (name !== this.#name) this.#send("player:name", { name });
    this.#name = name;
  }

  move(dy) {
    if (this.#socket?.bufferedAmount < 1000) this.#send("player:move", { dy });
  }

  #send(action, payload = {}) {
    if (this.#session) this.#socket.send(JSON.stringify({ sessionId: this.#session, action, payload }));
    return Boolean(this.#session);
  }

  #receive({ action, payload }) {
    this.#wait(() => this.#lose(), SILENCE_MS);
    if (action === "game:setState") {
      this.on.state(payload);
    } else if (action === "game:hello") {
      this.#process = payload.server;
      if (payload.server === sessionStorage.getItem("process")) this.#loss = "absence";
    } else if (action === "game:init") {
      this.#seated(payload);
    } else if (action === "game:room") {
      this.#show(payload.private ? this.#code : null);
      this.on.room(payload);
    } else if (action === "game:refer") {
      this.enter({ room: payload.room });
      this.#referred = true;
    } else if (action === "game:redirect") {
      const host = payload.host.includes(":") ? `[${payload.host}]` : payload.host;
      this.#server = `${host || location.hostname}:${payload.port}`;
      this.#atServer = true;
      this.connect();
    } else if (action === "game:notice") {
      if (!this.#session) this.#wait(() => this.#lose(), QUEUE_MS);
      this.on.told(payload.message);
    } else if (action === "game:error" && payload.closing && !payload.retry) {
      this.#refused(payload.message);
    }
  }

  #seated(init) {
    const loss = init.sessionId === sessionStorage.getItem("sessionId") ? null : this.#lost();
    [this.#session, this.#code, this.#loss] = [init.sessionId, init.room, "restart"];
    sessionStorage.setItem("sessionId", init.sessionId);
    sessionStorage.setItem("process", this.#process);
    if (this.#password) sessionStorage.setItem("password", this.#password);
    this.#remember(this.#atServer ? this.#server : null, init.room);
    this.on.seated(init, loss);
  }

  /** Why the tab's seat is gone, or null if it had none or has been sent elsewhere. */
  #lost() {
    return sessionStorage.getItem("room") && this.#loss;
  }

  #refused(reason) {
    const seated = Boolean(this.#session);
    const askAgain = (this.#server || this.#referred) && !seated && ++this.#placements < PLACEMENTS;
    if (this.#referred) [this.#wish, this.#referred] = [{}, false];
    this.#hangUp();
    if (askAgain) {
      [this.#server, this.#room, this.#atServer] = [null, null, false];
      this.#wait(() => this.connect(), REDIAL_MS / 3);
      return;
    }
    const loss = seated ? null : this.#lost();
    this.#placements = 0;
    // If another tab has taken the seat, playing again here must not take it back.
    if (!reason.includes("password")) this.leave();
    this.on.refused(reason, loss);
  }

  /** Put a room in the page's address, and ask for it if the seat is lost. */
  #show(room) {
    [this.#wish, this.#referred] = [{ room }, false];
    if (location.href !== inviteLink(room)) history.replaceState(null, "", inviteLink(room));
  }

  #remember(server, room) {
    [this.#server, this.#room, this.#atServer] = [server, server && room, Boolean(server)];
    if (server) this.#placements = 0;
    for (const [key, value] of Object.entries({ server, room })) {
      if (value) sessionStorage.setItem(key, value);
      else sessionStorage.removeItem(key);
    }
  }

  #lose() {
    this.#atServer = Boolean(this.#room && (this.#session || !this.#atServer));
    this.#hangUp();
    this.on.lost();
    this.#wait(() => this.connect(), REDIAL_MS);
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
    this.#socket = this.#session = null;
  }
}
