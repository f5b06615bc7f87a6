// A click may bring up other choices, and the second half of a double click must not take one.
// Not every phone counts taps in `detail`, so a double click is known by its time and place.

const DOUBLE_MS = 500;
const DOUBLE_PIXELS = 24;

export function guardDoubleClicks() {
  let first = null;
  const guard = (event) => {
    if (!event.detail) return; // A key has pressed the button.
    const near = first && Math.hypot(event.x - first.x, event.y - first.y) < DOUBLE_PIXELS;
    if (near && event.timeStamp - first.timeStamp < DOUBLE_MS && event.target !== first.target) {
      event.preventDefault();
      event.stopPropagation();
    } else if (event.type === "click") {
      first = event;
    }
  };
  for (const name of ["mousedown", "click"]) addEventListener(name, guard, { capture: true });
}
