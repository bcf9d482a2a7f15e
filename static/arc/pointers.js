// Tells drawing from moving. A mouse or a pen draws at once. A finger draws by a tap, or after resting;
// a swipe scrolls, and two fingers zoom and scroll.
const REST_MS = 300;
const TAP_PIXELS = 8;
const LEAST_PINCH = 0.08; // two fingers that scroll never stay exactly as far apart
const MIDDLE_BUTTON = 1;
const RIGHT_BUTTON = 2;

const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
const midpoint = (a, b) => ({ clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2 });

export class Pointers {
  contact = null; // the pointer that is down on a grid; its state is "waiting", "drawing" or "moving"
  pinch = null;

  constructor(editor, on) {
    this.editor = editor;
    for (const grid of editor.grids) {
      on(grid.canvas, "pointerdown", (event) => this.down(grid, event));
      on(grid.canvas, "wheel", (event) => this.wheel(grid, event));
      on(grid.canvas, "contextmenu", (event) => event.preventDefault());
    }
    on(document, "pointermove", (event) => this.owns(event) && this.move(event));
    on(document, "pointerup", (event) => this.owns(event) && this.up());
    on(document, "pointercancel", (event) => this.owns(event) && this.cancel());
    // Only touch events can decide, once a gesture has begun, whether the browser scrolls.
    for (const type of ["touchstart", "touchend", "touchcancel"]) on(document, type, (event) => this.countFingers(event));
    on(document, "touchmove", (event) => this.moveFingers(event));
  }

  owns(event) {
    return event.pointerId === this.contact?.press.pointerId;
  }

  down(grid, press) {
    const isFinger = press.pointerType === "touch";
    if (isFinger && (this.contact || !press.isPrimary)) return;
    this.cancel();
    let { tool } = this.editor;
    if (press.button === RIGHT_BUTTON || press.altKey) tool = "pick";
    if (press.button === MIDDLE_BUTTON) tool = "pan";
    const isUsable = grid === this.editor.output || !isFinger || tool === "pick" || tool === "select";
    if (tool === "pan") {
      if (isFinger) return;
      press.preventDefault();
      this.contact = { grid, press, state: "moving", last: press };
    } else if (isUsable && grid.showsCellAt(press)) {
      this.contact = { grid, press, tool, isFinger, cell: grid.cellAt(press), state: "waiting" };
      if (isFinger) this.timer = setTimeout(() => this.draw(), REST_MS);
      else this.draw();
    }
    if (this.contact && !isFinger) grid.canvas.setPointerCapture(press.pointerId);
  }

  draw() {
    const { grid, cell, tool } = this.contact;
    this.contact.state = "drawing";
    this.editor.press(grid, cell, tool);
  }

  move(event) {
    const { contact } = this;
    const { grid, press } = contact;
    if (contact.state === "moving") {
      grid.pan(contact.last, event);
      contact.last = event;
      return;
    }
    if (contact.isFinger && !contact.hasMoved) {
      if (distance(press, event) < TAP_PIXELS) return;
      contact.hasMoved = true;
      // By the events' own clock, since a busy page may hear of a swipe only after the timer has run.
      if (contact.state === "waiting" || event.timeStamp - press.timeStamp < REST_MS) return this.cancel();
    }
    this.editor.drag?.(grid.cellAt(event));
  }

  up() {
    clearTimeout(this.timer);
    if (this.contact.state === "waiting") this.draw();
    if (this.contact.state === "drawing") this.editor.release();
    this.contact = null;
  }

  cancel() {
    clearTimeout(this.timer);
    if (this.contact?.state === "drawing") this.editor.abandon();
    this.contact = null;
  }

  countFingers(event) {
    const { touches } = event;
    this.pinch = null;
    if (this.contact && !this.contact.isFinger) return; // a hand is resting beside the pen
    // A touch that cannot be cancelled is one that stops a page from gliding.
    if (touches.length > 1 || (event.type === "touchstart" && !event.cancelable)) this.cancel();
    if (touches.length !== 2) return;
    const [first, second] = touches;
    const grid = this.editor.grids.find((grid) => grid.contains(first.target) || grid.contains(second.target));
    if (!grid) return;
    this.pinch = { grid, side: grid.side, apart: distance(first, second), middle: midpoint(first, second) };
    if (event.cancelable) event.preventDefault();
  }

  moveFingers(event) {
    const { pinch, contact } = this;
    const isOurs = pinch || (contact && contact.state !== "waiting");
    if (isOurs && event.cancelable) event.preventDefault();
    if (!pinch) return;
    const { grid } = pinch;
    const scale = distance(...event.touches) / pinch.apart;
    const middle = midpoint(...event.touches);
    if (event.cancelable) grid.pan(pinch.middle, middle); // otherwise the browser is scrolling already
    pinch.middle = middle;
    pinch.isZooming ||= Math.abs(scale - 1) > LEAST_PINCH;
    if (pinch.isZooming) this.zoom(grid, pinch.side * scale, middle);
  }

  // A pinch on a trackpad arrives as the wheel with Ctrl.
  wheel(grid, event) {
    if (this.contact) return event.preventDefault(); // the grid would slide under the brush
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const turn = Math.max(-25, Math.min(event.deltaY, 25));
    this.zoom(grid, Math.max(grid.zoom, grid.fit) * Math.exp(-turn / 100), event);
  }

  zoom(grid, side, point) {
    this.editor.viewOf(grid).zoomTo(side, grid, point);
    this.editor.showButtons();
  }
}
