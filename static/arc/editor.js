// <arc-editor>: turns pointers and keys into changes to the drawing, and keeps the form and the draft up to date.
import { elapsed, keep, recall } from "../rater.js";
import * as cells from "./cells.js";
import { CONTROLS, HINTS, KEYS, TOOLS } from "./controls.js";
import { Drawing } from "./drawing.js";
import { look, palette } from "./grid.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const WITH_CONTROL = { z: "undo", y: "redo", c: "copy", v: "paste" };

class ArcEditor extends HTMLElement {
  tool = "paint";
  colour = 1;

  connectedCallback() {
    // The grids inside are upgraded after this element is.
    queueMicrotask(() => this.start());
  }

  disconnectedCallback() {
    this.stop.abort();
  }

  start() {
    this.form = this.closest("form");
    this.grids = [...this.form.querySelectorAll("arc-grid")];
    [this.test, this.output] = this.querySelectorAll("arc-grid");
    this.active = this.output;
    this.querySelector(".controls").innerHTML = CONTROLS;
    this.sizes = [...this.querySelectorAll("[type=number]")];
    this.hint = this.querySelector(".hint");

    const saved = recall("grid");
    this.drawing = new Drawing(saved ? cells.parse(saved.grid) : this.output.cells, elapsed);
    if (saved) this.drawing.past = saved.past.map(cells.parse);
    if (saved?.step === this.form.elements.step.value) this.drawing.actions = saved.actions;
    else this.drawing.log("start", cells.pack(this.drawing.grid));
    Object.assign(look, saved?.look);

    this.stop = new AbortController();
    const on = (target, type, handle) => target.addEventListener(type, handle, { signal: this.stop.signal });
    for (const grid of this.grids) {
      Object.assign(grid, { tabIndex: grid === this.output ? 0 : -1, role: "application", ariaLabel: grid.getAttribute("name") });
      on(grid.canvas, "pointerdown", (event) => this.press(grid, event));
      on(grid.canvas, "pointermove", (event) => event.isPrimary && this.drag?.(grid.cellAt(event)));
      on(grid.canvas, "lostpointercapture", () => this.release());
      on(grid.canvas, "contextmenu", (event) => event.preventDefault());
      on(grid, "focus", () => grid.matches(":focus-visible") && this.goTo(grid, HINTS.keys));
    }
    on(this, "click", ({ target }) => {
      const { command, colour } = target.closest("button")?.dataset ?? {};
      if (command) this.run(command);
      if (colour) this.choose(+colour);
    });
    on(this, "change", ({ target }) => this.sizes.includes(target) && this.run("resize"));
    on(document, "keydown", (event) => this.key(event) && event.preventDefault());
    this.show();
  }

  get selection() {
    return this.active === this.output ? this.drawing.selection : this.active.selection;
  }

  select(box) {
    for (const grid of this.grids) grid.selection = grid === this.active ? box : null;
    this.drawing.select(this.output.selection);
  }

  choose(colour) {
    this.colour = colour;
    if (this.tool !== "fill") this.tool = "paint";
    this.show();
  }

  goTo(grid, hint) {
    this.active = grid;
    for (const other of this.grids) other.showCursor = other === grid;
    this.show(hint);
  }

  press(grid, event) {
    const tool = event.button === 2 || event.altKey ? "pick" : this.tool;
    if (!event.isPrimary || tool === "pan") return;
    // A finger on a grid that cannot be drawn on is scrolling the page.
    if (grid !== this.output && event.pointerType === "touch" && tool !== "pick" && tool !== "select") return;
    grid.canvas.setPointerCapture(event.pointerId);
    for (const other of this.grids) other.showCursor = false;
    [this.active, grid.cursor] = [grid, grid.cellAt(event)];
    this.use(tool);
  }

  // Starts a tool at the cursor, and says what dragging on from there does.
  use(tool) {
    const { drawing, active } = this;
    const drawable = active === this.output;
    let at = active.cursor;
    const inSelection = drawable && drawing.selection && cells.within(drawing.selection, ...at);
    this.action = tool;
    if (tool === "select" && inSelection) {
      this.action = "move";
      this.drag = (to) => {
        drawing.move(to[0] - at[0], to[1] - at[1]);
        at = to;
        this.redraw(active);
      };
    } else if (tool === "select") {
      this.select(cells.between(at, at));
      this.drag = (to) => {
        this.select(cells.between(at, to));
        this.redraw(active);
      };
    } else if (tool === "pick" || !drawable) {
      this.choose(active.cells[at[0]][at[1]]);
    } else if (tool === "fill") {
      if (inSelection) drawing.colourSelection(this.colour);
      else drawing.replace(cells.flood(drawing.grid, at, this.colour));
    } else {
      this.select(null);
      drawing.replace(cells.line(drawing.grid, at, at, this.colour));
      this.drag = (to) => {
        const before = drawing.grid;
        drawing.replace(cells.line(before, at, (at = active.cursor = to), this.colour));
        this.redraw(active, before);
      };
    }
    this.redraw(active);
  }

  release() {
    this.drag = null;
    this.drawing.commit(this.action);
    this.show();
  }

  run(command) {
    const { drawing, output, active, selection } = this;
    const piece = () => (selection ? cells.cut(active.cells, selection) : active.cells);
    const size = (index) => Math.max(1, Math.min(Math.round(this.sizes[index].value) || 1, cells.MOST));
    const commands = {
      undo: () => drawing.travel(drawing.past, drawing.future, "undo"),
      redo: () => drawing.travel(drawing.future, drawing.past, "redo"),
      resize: () => drawing.replace(cells.resize(drawing.grid, size(0), size(1))),
      copyInput: () => drawing.replace(this.test.cells),
      clear: () => (drawing.selection ? drawing.colourSelection(0) : drawing.replace(cells.colour(drawing.grid, cells.boxOf(drawing.grid), 0))),
      copy: () => {
        this.clipboard = piece();
        drawing.log("copy");
      },
      paste: () => {
        if (!this.clipboard) return;
        const [top, left] = drawing.selection && !drawing.lifted ? [drawing.selection.top, drawing.selection.left] : output.cursor;
        [this.active, this.tool] = [output, "select"];
        this.select(null);
        drawing.place(this.clipboard, top, left, drawing.grid);
      },
      crop: () => selection && drawing.replace(piece()),
      rotate: () => drawing.transform(cells.rotate),
      mirror: () => drawing.transform(cells.mirror),
      flip: () => drawing.transform(cells.flip),
      digits: () => (look.digits = !look.digits),
      safe: () => (look.safe = !look.safe),
      zoom: () => {
        const zoomed = !output.zoomed;
        for (const grid of this.grids) grid.zoomed = zoomed;
        if (this.tool === "pan") this.tool = "paint";
      },
    };
    if (command in TOOLS || command === "pan") this.tool = command;
    else commands[command]();
    drawing.commit(command);
    this.show();
  }

  // True if the key was ours.
  key(event) {
    const { key, target } = event;
    if (key === "Enter" && (event.ctrlKey || event.metaKey)) return this.form.requestSubmit() ?? true;
    if (key === "Enter" && this.sizes.includes(target)) return this.run("resize") ?? true;
    if (target.matches("textarea, input") || this.drag) return false;
    const letter = key.toLowerCase();
    const command = event.ctrlKey || event.metaKey ? WITH_CONTROL[letter] : !event.altKey && KEYS[letter];
    const onGrid = this.active.contains(target);
    // By position too, for keyboards whose digits need Shift.
    const digit = !event.ctrlKey && !event.metaKey && !event.altKey && (/^\d$/.test(key) ? key : event.code.match(/^Digit(\d)$/)?.[1]);
    if (command) this.run(command === "undo" && event.shiftKey ? "redo" : command);
    else if (digit) this.type(+digit, onGrid && this.output.showCursor);
    else if (key === "g" && !event.ctrlKey && !event.metaKey) this.nextGrid(onGrid);
    else if (key === "Escape") this.select(null) ?? this.show();
    else if ((key === "Delete" || key === "Backspace") && this.drawing.selection) this.run("clear");
    else if (onGrid && key in ARROWS) this.arrow(ARROWS[key], event);
    else if (onGrid && (key === " " || key === "Enter")) this.use(this.tool) ?? this.release();
    else return false;
    return true;
  }

  nextGrid(onGrid) {
    const grid = onGrid ? this.grids.at(this.grids.indexOf(this.active) - 1) : this.output;
    grid.focus();
    this.goTo(grid, HINTS.keys);
  }

  type(colour, atCursor) {
    const { drawing, output } = this;
    if (atCursor && drawing.selection) drawing.colourSelection(colour);
    else if (atCursor) drawing.replace(cells.line(drawing.grid, output.cursor, output.cursor, colour));
    drawing.commit("paint");
    this.choose(colour);
  }

  arrow([down, right], { shiftKey, altKey }) {
    const { active, drawing } = this;
    if (altKey && active === this.output && drawing.selection) {
      drawing.move(down, right);
      drawing.commit("move");
    } else {
      if (!this.selection || !this.anchor) this.anchor = active.cursor;
      active.cursor = active.inside([active.cursor[0] + down, active.cursor[1] + right]);
      this.select(shiftKey ? cells.between(this.anchor, active.cursor) : null);
    }
    const [y, x] = active.cursor;
    const frame = active.firstChild;
    frame.scrollTo(x * active.side - frame.clientWidth / 2, y * active.side - frame.clientHeight / 2);
    this.goTo(active, `Row ${y + 1}, column ${x + 1}: ${palette().names[(active === this.output ? drawing.grid : active.cells)[y][x]]}`);
  }

  redraw(grid, before) {
    Object.assign(this.output, { cells: this.drawing.grid, selection: this.drawing.selection });
    this.output.cursor = this.output.inside(this.output.cursor);
    grid.draw(before);
  }

  show(hint = HINTS[this.tool]) {
    const { drawing, output, form } = this;
    for (const grid of this.grids) {
      const state = JSON.stringify([look, grid.selection, grid.showCursor && grid.cursor, grid.zoomed]);
      if (grid === output || state !== grid.drawnState) this.redraw(grid);
      grid.drawnState = state;
    }
    const pressed = { ...look, zoom: output.zoomed, pan: this.tool === "pan" };
    const possible = { undo: drawing.past.length, redo: drawing.future.length, paste: this.clipboard, crop: this.selection };
    for (const button of this.querySelectorAll("[data-command]")) {
      const { command } = button.dataset;
      if (command in TOOLS || command in pressed) button.ariaPressed = pressed[command] ?? command === this.tool;
      if (command in possible) button.ariaDisabled = !possible[command];
      if (command === "pan") button.hidden = !output.zoomed;
    }
    this.querySelectorAll("[data-colour]").forEach((button, value) => {
      const { colours, names, dark } = palette();
      Object.assign(button, { ariaPressed: value === this.colour, ariaLabel: `${value}, ${names[value]}` });
      Object.assign(button.style, { background: `#${colours[value]}`, color: dark.includes(value) ? "#fff" : "#000" });
    });
    [this.sizes[0].value, this.sizes[1].value] = [drawing.grid.length, drawing.grid[0].length];
    this.hint.textContent = hint;
    form.dataset.tool = this.tool;
    const { answer, actions, step } = form.elements;
    [answer.value, actions.value] = [`|${cells.pack(drawing.grid)}|`, JSON.stringify(drawing.actions)];
    keep("grid", { grid: cells.pack(drawing.grid), past: drawing.past.slice(-20).map(cells.pack), actions: drawing.actions, step: step.value, look });
  }
}

customElements.define("arc-editor", ArcEditor);
