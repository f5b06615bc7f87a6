// Says in words what is so. It remembers nothing: each word follows from the `Seat` as it is now.
//
// A *notice* has a name (`showing`), a headline, a detail, the ids of the choices that it offers, and
// perhaps a title for the tab. *News* says how the player came to see the notice.

const UNNAMED = "Player";
const MENU = ["name", "find", "friend", "join"];
const SEARCH_MS = 3000; // A front door takes two seconds to find who waits on its other servers.
const NOTICE_MS = 10_000; // A line of the server's may hold a countdown, so it is shown only briefly.

const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
/** The marks isolate a name that is written from right to left. */
const called = (name) => (name === UNNAMED ? "Your opponent" : `\u2068${name}\u2069`);

/** Return the notice, with its `news` and the `banner` that is shown even during play. */
export function describe(seat, now) {
  const notice = seat.sitting?.state && seat.status === "seated" ? seated(seat.sitting, now) : unseated(seat);
  const [news, inPlay] = [newsOf(seat), !notice.headline];
  return { headline: "", detail: "", choices: [], news, banner: banner(seat, now) || (inPlay && seat.loss ? news : ""), ...notice };
}

/** Return the names over the two scores. */
export function scoreboardNames(sitting) {
  if (!sitting?.room) return ["", ""];
  return sitting.room.names.map((name, side) => {
    if (side === sitting.side) return name === UNNAMED ? "You" : `${name} (you)`;
    return name === UNNAMED ? "Opponent" : name || (sitting.room.bots ? "Bot" : "");
  });
}

function unseated({ status, reason, sitting, linked }) {
  const detail = reason && sentence(reason);
  if (status === "locked") return { showing: "refused", headline: "Password", detail, choices: ["ask"] };
  if (status !== "out") return { showing: "connecting", headline: sitting ? "Reconnecting…" : "Connecting…", detail };
  if (reason) return { showing: "refused", headline: "Not connected", detail, choices: MENU };
  if (linked) return { showing: "invited", headline: `Room ${linked}`, detail: "You are invited to Pong.", choices: ["name", "accept"] };
  return { showing: "menu", headline: "Pong", detail: "First to 11.", choices: MENU, title: "Play" };
}

function seated(sitting, now) {
  const { room, state, winner, opponent } = sitting;
  const left = (seconds) => Math.max(Math.ceil(seconds - (now - sitting.roomAt) / 1000), 1);
  const held = room.away.length ? `${called(opponent)} has dropped. Their seat is held for ${left(room.hold)} s.` : "";
  const another = room.stopping ? [] : ["another"];
  const title = opponent ? `${called(opponent)} is here!` : "The match is on!";
  if (state.phase === "waiting" && room.start !== null && !held) {
    const detail = `Your paddle is the ${sitting.side ? "orange one, on the right" : "blue one, on the left"}.`;
    return { showing: "ready", headline: `Get ready: ${left(room.start)}`, detail, title };
  }
  if (winner && (opponent || room.bots)) {
    const [showing, headline] = winner === sitting.player ? ["won", "You won!"] : ["lost", "You lost"];
    return { showing, headline, detail: held || rematch(sitting), choices: room.private ? [] : another };
  }
  if (held) return { showing: "paused", headline: "Paused", detail: held, choices: another };
  if (room.stage === "waiting" || room.stage === "voting") {
    const detail = "The match starts when the others are ready.";
    return { showing: "gathering", headline: "Waiting room", detail, choices: ["name"] };
  }
  if (!opponent && !room.bots) return alone(sitting, now);
  return { showing: state.phase === "playing" ? "playing" : "serving", title };
}

function rematch({ room, state }) {
  if (room.stopping) return "There is no rematch, as the server is stopping.";
  return room.stage ? "The others are voting on a rematch." : `Rematch in ${Math.max(Math.ceil(state.wait / 60), 1)}`;
}

function alone({ room, code, since }, now) {
  if (room.private) {
    const detail = `Send them this link, or the code ${code}.`;
    return { showing: "inviting", headline: "Waiting for your friend", detail, choices: ["name", "invite"] };
  }
  const detail = "The match starts when someone comes.";
  if (!room.seeking) return { showing: "waiting", headline: "Waiting for an opponent", detail, choices: ["name", "friend"] };
  const [showing, headline] = now - since < SEARCH_MS ? ["seeking", "Looking for another opponent"] : ["nobody", "Nobody else is waiting"];
  return { showing, headline, detail: "The match starts when someone new comes.", choices: ["name", "anyone", "friend"] };
}

function newsOf({ loss, sitting, status }) {
  if (status === "connecting" || status === "locked") return "";
  if (loss?.restart) return `The server has restarted${loss.match ? ", and your match is gone" : ""}.`;
  if (loss?.match) return "You were away for too long, and lost your seat.";
  if (!sitting?.departed) return "";
  const { name, score, winner } = sitting.departed;
  const [mine, theirs] = [score[sitting.side], score[1 - sitting.side]];
  if (winner) return `You ${winner === sitting.player ? "won" : "lost"} ${mine}-${theirs}. ${called(name)} has left.`;
  return `${called(name)} has left${mine + theirs ? ` at ${mine}-${theirs}` : ""}.`;
}

function banner({ told, sitting, status }, now) {
  if (status !== "seated") return told?.message ?? "";
  if (sitting.room?.stopping && sitting.winner) return "";
  if (told && now - told.at < NOTICE_MS) return told.message;
  return sitting.room?.stopping ? "The server will stop after this match." : "";
}
