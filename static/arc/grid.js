// <arc-grid cells="012|345">: a grid on a canvas, as large as its box allows.
import { parse } from "./cells.js";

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

class ArcGrid extends HTMLElement {
  cursor = [0, 0];
  selection = null;
  showCursor = false;
  zoomed = false;

  connectedCallback() {
    if (this.canvas) return;
    this.cells = parse(this.getAttribute("cells"));
    this.innerHTML = `<div><canvas role="img"></canvas></div><small></small>`;
    this.canvas = this.querySelector("canvas");
    this.observer = new ResizeObserver(() => requestAnimationFrame(() => this.draw()));
    this.observer.observe(this);
    this.draw();
  }

  disconnectedCallback() {
    this.observer.disconnect();
  }

  cellAt({ clientX, clientY }) {
    const { top, left } = this.canvas.getBoundingClientRect();
    return this.inside([Math.floor((clientY - top) / this.side), Math.floor((clientX - left) / this.side)]);
  }

  inside([y, x]) {
    return [Math.max(0, Math.min(y, this.cells.length - 1)), Math.max(0, Math.min(x, this.cells[0].length - 1))];
  }

  // With `before`, only the cells that differ from it are drawn: all that a stroke needs.
  draw(before) {
    const { canvas, cells } = this;
    const pen = canvas.getContext("2d");
    const { colours, dark } = palette();
    if (!before) this.measure();
    const side = this.pixels;
    const gap = Math.max(1, Math.round(side / 30));
    pen.font = `${side * 0.6}px system-ui`;
    [pen.textAlign, pen.textBaseline] = ["center", "middle"];
    cells.forEach((row, y) =>
      row.forEach((value, x) => {
        if (before?.[y][x] === value) return;
        pen.fillStyle = `#${colours[value]}`;
        pen.fillRect(x * side + gap, y * side + gap, side - gap, side - gap);
        if (!look.digits) return;
        pen.fillStyle = value ? (dark.includes(value) ? "#fff" : "#000") : "#999";
        pen.fillText(value, (x + 0.5) * side + gap / 2, (y + 0.56) * side);
      }),
    );
    const [top, left] = this.cursor;
    if (this.selection) this.outline(this.selection, [side / 4, side / 4]);
    if (this.showCursor) this.outline({ top, left, height: 1, width: 1 }, []);
  }

  measure() {
    const { canvas } = this;
    const [height, width] = [this.cells.length, this.cells[0].length];
    const style = getComputedStyle(this);
    const tallest = (innerHeight * style.getPropertyValue("--tall")) / 100;
    const fit = Math.min((this.clientWidth - 2) / width, tallest / height, +style.getPropertyValue("--cell"));
    this.pixels = Math.max(3, Math.floor((this.zoomed ? Math.max(fit, 28) : fit) * devicePixelRatio));
    this.side = this.pixels / devicePixelRatio;
    const edge = Math.max(1, Math.round(this.pixels / 30));
    [canvas.width, canvas.height] = [width * this.pixels + edge, height * this.pixels + edge];
    canvas.style.width = `${canvas.width / devicePixelRatio}px`;
    this.firstChild.tabIndex = this.zoomed ? 0 : -1; // so that the keyboard can scroll it
    canvas.ariaLabel = `${this.getAttribute("name") ?? "Grid"}, ${height} high and ${width} wide`;
    this.lastChild.textContent = `${height} × ${width}`;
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
