// <arc-grid cells="012|345">: a grid on a canvas, as large as its box allows, with numbered edges if it has
// the attribute `rulers`. The canvas covers only what is in view, so that zooming in takes no more memory.
import { between, parse, within } from "./cells.js";

export const PALETTES = [
  {
    colours: "000000 0074d9 ff4136 2ecc40 ffdc00 aaaaaa f012be ff851b 7fdbff 870c25".split(" "),
    names: "black blue red green yellow grey pink orange sky maroon".split(" "),
    dark: [0, 1, 9],
  },
  {
    colours: "000000 0072b2 d55e00 009e73 f0e442 ffffff cc79a7 e69f00 56b4e9 4b2a85".split(" "),
    names: "black blue red green yellow white pink orange sky indigo".split(" "),
    dark: [0, 1, 9],
  },
];
export const look = { digits: false, safe: false };
export const palette = () => PALETTES[+look.safe];

const RULER = 16;
const clamp = (value, most) => Math.max(0, Math.min(value, most));

class ArcGrid extends HTMLElement {
  cursor = [0, 0];
  selection = null;
  showCursor = false;
  zoom = 0; // the least side of a cell, in pixels
  onmove = null; // called when this grid is scrolled, unless by setting its place

  connectedCallback() {
    if (this.canvas) return;
    this.cells = parse(this.getAttribute("cells"));
    this.ruler = this.hasAttribute("rulers") ? RULER : 0;
    this.innerHTML = `<div><div><canvas role="img"></canvas></div></div><small></small>`;
    [this.frame, this.sheet, this.canvas] = this.querySelectorAll("div, canvas");
    this.frame.addEventListener("scroll", () => this.scrolled());
    this.observer = new ResizeObserver(() => requestAnimationFrame(() => this.isConnected && this.draw()));
    this.observer.observe(this);
    this.draw();
  }

  disconnectedCallback() {
    this.observer.disconnect();
  }

  // The row and column under a point of the window, with fractions. They may be outside the grid.
  spotAt({ clientX, clientY }) {
    const { top, left } = this.sheet.getBoundingClientRect();
    return [(clientY - top - this.ruler) / this.side, (clientX - left - this.ruler) / this.side];
  }

  cellAt(point) {
    return this.spotAt(point).map(Math.floor);
  }

  inside([y, x]) {
    return [clamp(y, this.cells.length - 1), clamp(x, this.cells[0].length - 1)];
  }

  // The box of the cells that are in view, whole or in part.
  get visible() {
    const { top, left, bottom, right } = this.canvas.getBoundingClientRect();
    const first = this.cellAt({ clientX: left + this.ruler + 1, clientY: top + this.ruler + 1 });
    const last = this.cellAt({ clientX: right - 1, clientY: bottom - 1 });
    return between(this.inside(first), this.inside(last));
  }

  showsCellAt(point) {
    const { top, left, bottom, right } = this.canvas.getBoundingClientRect();
    const { clientX: x, clientY: y } = point;
    const isOnCells = x >= left + this.ruler && x < right && y >= top + this.ruler && y < bottom;
    return isOnCells && within(this.visible, ...this.cellAt(point));
  }

  get middle() {
    const { top, left, height, width } = this.canvas.getBoundingClientRect();
    return { clientX: left + width / 2, clientY: top + height / 2 };
  }

  // How far it is scrolled down and across, each from 0 to 1, or null where it all fits.
  get place() {
    const [down, across] = this.hiddenPixels;
    return [down ? this.frame.scrollTop / down : null, across ? this.frame.scrollLeft / across : null];
  }

  set place([top, left]) {
    const [down, across] = this.hiddenPixels;
    if (top !== null) this.frame.scrollTop = top * down;
    if (left !== null) this.frame.scrollLeft = left * across;
    this.paint();
  }

  get hiddenPixels() {
    const { frame } = this;
    return [frame.scrollHeight - frame.clientHeight, frame.scrollWidth - frame.clientWidth];
  }

  // Scrolls a spot of the grid as near to a point of the window as it can come.
  bring([y, x], point) {
    const [nowY, nowX] = this.spotAt(point);
    this.frame.scrollBy((x - nowX) * this.side, (y - nowY) * this.side);
    this.scrolled();
  }

  // Drags the grid from one point to another. Once it is at its end, the page moves instead.
  pan(from, to) {
    const spot = this.spotAt(from);
    this.bring(spot, to);
    const rest = (spot[0] - this.spotAt(to)[0]) * this.side;
    if (Math.abs(rest) >= 1) scrollBy(0, rest);
  }

  scrolled() {
    const { scrollTop, scrollLeft } = this.frame;
    if (scrollTop === this.paintedTop && scrollLeft === this.paintedLeft) return;
    this.paint();
    this.onmove?.();
  }

  draw() {
    this.measure();
    this.paint();
  }

  measure() {
    const { canvas, frame, sheet, ruler } = this;
    const [height, width] = [this.cells.length, this.cells[0].length];
    const style = getComputedStyle(this);
    const tallest = (innerHeight * style.getPropertyValue("--tall")) / 100;
    const inPixels = (side) => Math.max(3, Math.floor(side * devicePixelRatio));
    this.fit = Math.min((this.clientWidth - ruler - 2) / width, tallest / height, +style.getPropertyValue("--cell"));
    this.pixels = inPixels(Math.max(this.fit, this.zoom));
    this.side = this.pixels / devicePixelRatio;
    this.isZoomed = this.pixels > inPixels(this.fit);
    this.gap = Math.max(1, Math.round(this.pixels / 30));

    const length = (count) => Math.ceil(ruler + (count * this.pixels + this.gap) / devicePixelRatio);
    sheet.style.height = `${length(height)}px`;
    sheet.style.width = `${length(width)}px`;
    // The frame keeps its height, so that zooming leaves the page still. Only a flat grid's is given more.
    const fittedHeight = ruler + (height * inPixels(this.fit) + 1) / devicePixelRatio;
    const frameHeight = Math.ceil(Math.max(fittedHeight, Math.min(tallest, this.clientWidth) * 0.6));
    frame.style.maxHeight = this.isZoomed ? `${frameHeight}px` : "";
    frame.tabIndex = this.isZoomed ? 0 : -1; // so that the keyboard can scroll it
    canvas.style.width = canvas.style.height = 0; // or its old size would count towards the scroll bars
    const shownHeight = Math.min(length(height), frame.clientHeight);
    const shownWidth = Math.min(length(width), frame.clientWidth);
    canvas.height = Math.round(shownHeight * devicePixelRatio);
    canvas.width = Math.round(shownWidth * devicePixelRatio);
    canvas.style.height = `${shownHeight}px`;
    canvas.style.width = `${shownWidth}px`;
    canvas.ariaLabel = `${this.getAttribute("name") ?? "Grid"}, ${height} high and ${width} wide`;
    this.lastChild.textContent = `${height} × ${width}`;
  }

  paint() {
    const { canvas, frame } = this;
    const pen = canvas.getContext("2d");
    const ruler = Math.round(this.ruler * devicePixelRatio);
    this.paintedTop = frame.scrollTop;
    this.paintedLeft = frame.scrollLeft;
    const top = ruler - Math.round(frame.scrollTop * devicePixelRatio);
    const left = ruler - Math.round(frame.scrollLeft * devicePixelRatio);
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    pen.save();
    pen.translate(left, top);
    this.paintCells(pen);
    pen.restore();
    if (ruler) this.paintRulers(pen, ruler, top, left);
  }

  paintCells(pen) {
    const { cells, gap, visible, pixels: side } = this;
    const { colours, dark } = palette();
    pen.fillStyle = "#555";
    pen.fillRect(0, 0, cells[0].length * side + gap, cells.length * side + gap);
    pen.font = `${side * 0.6}px system-ui`;
    for (let y = visible.top; y < visible.top + visible.height; y++) {
      for (let x = visible.left; x < visible.left + visible.width; x++) {
        const value = cells[y][x];
        pen.fillStyle = `#${colours[value]}`;
        pen.fillRect(x * side + gap, y * side + gap, side - gap, side - gap);
        if (!look.digits) continue;
        pen.fillStyle = value ? (dark.includes(value) ? "#fff" : "#000") : "#999";
        pen.fillText(value, (x + 0.5) * side + gap / 2, (y + 0.56) * side);
      }
    }
    const [top, left] = this.cursor;
    if (this.selection) this.outline(this.selection, [side / 4, side / 4]);
    if (this.showCursor) this.outline({ top, left, height: 1, width: 1 }, []);
  }

  paintRulers(pen, ruler, top, left) {
    const { canvas, cells } = this;
    const every = this.side < 15 ? 5 : 1;
    pen.clearRect(0, 0, canvas.width, ruler);
    pen.clearRect(0, 0, ruler, canvas.height);
    pen.font = `${10 * devicePixelRatio}px system-ui`;
    pen.fillStyle = getComputedStyle(this.lastChild).color;
    // Where a number goes along a ruler, or null if its cell's middle is out of view.
    const position = (number, start, end) => {
      const middle = start + (number - 0.5) * this.pixels;
      return middle > ruler && middle < end ? Math.min(middle, end - ruler * 0.4) : null;
    };
    for (let number = 1; number <= Math.max(cells.length, cells[0].length); number++) {
      if (number > 1 && number % every) continue;
      const x = position(number, left, canvas.width);
      const y = position(number, top, canvas.height);
      if (x && number <= cells[0].length) pen.fillText(number, x, ruler / 2);
      if (y && number <= cells.length) pen.fillText(number, ruler * 0.45, y);
    }
  }

  outline({ top, left, height, width }, dashes) {
    const pen = this.canvas.getContext("2d");
    const [side, thick] = [this.pixels, 2 * devicePixelRatio];
    for (const [ink, weight, dash] of [["#000", 2, []], ["#fff", 1, dashes]]) {
      [pen.strokeStyle, pen.lineWidth] = [ink, thick * weight];
      pen.setLineDash(dash);
      pen.strokeRect(left * side + thick, top * side + thick, width * side - thick * 1.5, height * side - thick * 1.5);
    }
  }
}

customElements.define("arc-grid", ArcGrid);
