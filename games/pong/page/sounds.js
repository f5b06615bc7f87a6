// Short tunes, as pitches in hertz. A browser allows sound only after a touch or a key.

const TUNES = {
  found: [659, 880, 659, 880],
  wall: [262],
  player1: [440],
  player2: [523],
  scored: [523, 784],
  conceded: [262, 175],
  won: [523, 659, 784, 1047, 784, 1047],
  lost: [392, 330, 262, 196],
};
const NOTE_SECONDS = 0.11;

export class Speaker {
  #audio = null;
  on = true;

  constructor() {
    for (const name of ["pointerup", "keydown"]) {
      addEventListener(name, () => (this.#audio ??= new AudioContext()).resume());
    }
  }

  play(name) {
    const audio = this.#audio;
    if (!this.on || audio?.state !== "running") return;
    TUNES[name].forEach((frequency, place) => {
      const start = audio.currentTime + place * NOTE_SECONDS;
      const note = new OscillatorNode(audio, { type: "square", frequency });
      const level = new GainNode(audio, { gain: 0 });
      level.gain.setValueAtTime(0.05, start).exponentialRampToValueAtTime(0.001, start + 0.16);
      note.connect(level).connect(audio.destination);
      note.start(start);
      note.stop(start + 0.16);
    });
  }
}
