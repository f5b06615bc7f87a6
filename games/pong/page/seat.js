// The connection to /pong. The session id lasts as long as the tab, so a reload takes the seat back.

const SILENCE_MS = 4000;
const REDIAL_MS = 1000;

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

  /** `on` has the handlers `seated(init)`, `state(state)`, `told(text)`, `lost()` and `refused(reason)`. */
  constructor(on) {
    this.on = on;
    // A page that is left may be kept alive for the Back button, and its socket with it.
    addEventListener("pagehide", () => this.#hangUp());
    addEventListener("pageshow", (event) => event.persisted && this.connect());
  }

  connect(password = this.#password) {
    this.#hangUp();
    this.#password = password;
    const url = new URL("pong", location.href);
    url.protocol = location.protocol === "https:" ? "wss:" : "ws:";
    const asked = new URLSearchParams(location.search);
    const query = { room: asked.get("room"), name: asked.get("name") };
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
      this.on.seated(payload);
    } else if (action === "game:notice") {
      this.on.told(payload.message);
    } else if (action === "game:error" && payload.closing && !payload.retry) {
      // If another tab has taken the seat, playing again here must not take it back.
      if (this.#session) sessionStorage.removeItem("sessionId");
      this.#hangUp();
      this.on.refused(payload.message);
    }
  }

  #lose() {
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
