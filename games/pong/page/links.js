// Links to rooms, and codes as people paste them.

const LABELLED = /(?:room|code)(?:=|%3D|:?\s+)([a-z0-9]{5})(?![a-z0-9])/i;

export function inviteLink(room) {
  return location.origin + location.pathname + (room ? `?room=${encodeURIComponent(room)}` : "");
}

/** Return the code in the page's own address, less whatever a chat has added to it, or else null. */
export function linkedCode() {
  return new URLSearchParams(location.search).get("room")?.match(/[a-z0-9]+/i)?.[0].toUpperCase() ?? null;
}

/** Return the room's code in a link, in "Room ABCDE" or among spaces and punctuation, or else null. */
export function findCode(text) {
  const code = LABELLED.exec(text)?.[1] ?? text.replace(/[^\p{L}\p{N}]/gu, "");
  return /^[a-z0-9]{5}$/i.test(code) ? code.toUpperCase() : null;
}
