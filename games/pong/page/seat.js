// The connection to /pong. The session id lasts as long as the tab, so a reload takes the seat back.
//
// If the page came from a front door, that names another server. A lost connection is then tried at
// that server and at the door in turn, so either may be down, and both are asked for the same room.

const SILENCE_MS = 4000;
const REDIAL_MS = 1000;
const QUEUE_MS = 130_000; // A door may wait two minutes for its fleet to grow.
const PLACEMENTS = 4; // A server may fill just after the door has named it.

/** Secrets travel in a header, since proxies log URLs. */
function subprotocols(secrets) {
  const query = new URLSearchParams(Object.entries(secrets).filter(([, value]) => value));
  const base64url = btoa(query).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return ["backcourt", `backcourt.query.${base64url}`];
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

  /** `on` has the handlers `seated(init)`, `state(state)`, `told(text)`, `lost()` and `refused(reason)`. */
  constructor(on) {
    this.on = on;
    const linked = new URLSearchParams(location.search).get("room");
    if (linked && linked.toUpperCase() !== this.#room) this.#remember(null, null);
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
    const asked = new URLSearchParams(location.search);
    const query = { room: this.#room || asked.get("room"), name: asked.get("name") };
    for (const [key, value] of Object.entries(query)) if (value) url.searchParams.set(key, value);
    this.#socket = new WebSocket(url, subprotocols({ sessionId: sessionStorage.getItem("sessionId"), password }));
    this.#socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    this.#socket.onclose = () => this.#lose();
    this.#wait(() => this.#lose(), 2 * SILENCE_MS);
  }

  move(dy) {
    if (!this.#session || this.#socket.bufferedAmount > 1000) return;
    const message = { sessionId: this.#session, action: "player:move", payload: { dy } };
    this.#socket.send(JSON.stringify(message));
  }

  #receive({ action, payload }) {
    this.#wait(() => this.#lose(), SILENCE_MS);
    if (action === "game:setState") {
      this.on.state(payload);
    } else if (action === "game:init") {
      this.#session = payload.sessionId;
      sessionStorage.setItem("sessionId", payload.sessionId);
      if (this.#password) sessionStorage.setItem("password", this.#password);
      if (this.#atServer) this.#remember(this.#server, payload.room);
      this.on.seated(payload);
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

  #refused(reason) {
    // If another tab has taken the seat, playing again here must not take it back.
    if (this.#session) sessionStorage.removeItem("sessionId");
    const askAgain = this.#server && !this.#session && ++this.#placements < PLACEMENTS;
    this.#hangUp();
    this.#remember(null, null);
    if (askAgain) {
      this.#wait(() => this.connect(), REDIAL_MS / 3);
    } else {
      this.#placements = 0;
      this.on.refused(reason);
    }
  }

  #remember(server, room) {
    [this.#server, this.#room, this.#atServer] = [server, room, Boolean(server)];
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
