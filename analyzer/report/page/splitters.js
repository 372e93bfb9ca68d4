// The bars that are dragged to share out the room between the parts of the page.
import { byId } from "./format.js";

/** @param {HTMLElement} splitter @param {(event: PointerEvent) => void} onDrag */
function makeDraggable(splitter, onDrag) {
  splitter.addEventListener("pointerdown", (event) => {
    event.preventDefault(); // Dragging would select text.
    splitter.setPointerCapture(event.pointerId);
  });
  splitter.addEventListener("pointermove",
    (event) => splitter.hasPointerCapture(event.pointerId) && onDrag(event));
}

export function makeSplitters() {
  const beneathFlame = byId("flame-splitter");
  makeDraggable(beneathFlame, ({ clientY }) => {
    const flame = byId("flame");
    const bottom = Math.min(clientY, innerHeight - beneathFlame.offsetHeight);
    flame.style.height = `${Math.max(bottom - flame.getBoundingClientRect().top, 0)}px`;
  });
  makeDraggable(byId("table-splitter"), ({ clientX }) => {
    const percent = Math.min(Math.max(100 * clientX / innerWidth, 15), 85);
    document.body.style.setProperty("--table-width", `${percent}%`);
  });
}
