// <arc-editor>: turns pointers and keys into changes to the drawing, and keeps the form and the draft up to date.
import { keepPreference, recallPreference } from "../rater.js";
import * as cells from "./cells.js";
import { CONTROLS, HINTS, KEYS, TOOLS, ZOOM } from "./controls.js";
import { Draft } from "./draft.js";
import { look, palette } from "./grid.js";
import { Pointers } from "./pointers.js";
import { Prose } from "./prose.js";
import { Sizes } from "./sizes.js";
import { View } from "./views.js";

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
    clearTimeout(this.pointers.timer);
  }

  start() {
    this.form = this.closest("form");
    this.grids = [...this.form.querySelectorAll("arc-grid")];
    [this.test, this.output] = this.querySelectorAll("arc-grid");
    this.active = this.output;
    this.querySelector(".controls").innerHTML = CONTROLS;
    this.hint = this.querySelector(".hint");
    this.draft = new Draft(this.form.elements.step.value);
    this.drawing = this.draft.load(this.output.cells);
    this.output.cells = this.drawing.grid;
    Object.assign(look, recallPreference("look"));
    this.boards = new View("boards", [this.test, this.output]);
    this.examples = new View("examples", [...this.form.querySelectorAll(".examples arc-grid")]);

    this.stop = new AbortController();
    const on = (target, type, handle, options) =>
      target.addEventListener(type, handle, { signal: this.stop.signal, passive: false, ...options });
    // A tab that was asleep has missed its storage events, so it also looks before it acts.
    for (const type of ["storage", "pointerdown", "keydown"]) on(window, type, () => this.catchUp(), { capture: true });
    this.pointers = new Pointers(this, on);
    this.sizes = new Sizes(this, on);
    this.prose = new Prose(this, on);
    for (const grid of this.grids) {
      Object.assign(grid, { tabIndex: grid === this.output ? 0 : -1, role: "application", ariaLabel: grid.getAttribute("name") });
      on(grid, "focus", () => grid.matches(":focus-visible") && this.goTo(grid, HINTS.keys));
    }
    on(this.form, "click", ({ target }) => {
      const { command, colour, examples } = target.closest("button")?.dataset ?? {};
      if (command) this.run(command);
      if (colour) this.choose(+colour);
      if (examples) this.examples[examples]();
    });
    on(document, "keydown", (event) => this.key(event) && event.preventDefault());
    on(matchMedia("(prefers-color-scheme: dark)"), "change", () => this.grids.forEach((grid) => grid.paint()));
    this.show();
  }

  catchUp() {
    if (!this.draft.isChangedElsewhere) return;
    this.pointers.cancel();
    this.prose.end();
    this.drawing = this.draft.load(this.drawing.grid);
    this.show();
  }

  viewOf(element) {
    return element.closest(".examples:has(arc-grid)") ? this.examples : this.boards;
  }

  // Returns a function that takes back whatever is done from now on.
  checkpoint() {
    const { tool, colour, clipboard, active } = this;
    const restoreDrawing = this.drawing.checkpoint();
    const lookBefore = { ...look };
    const marks = this.grids.map(({ selection, cursor, showCursor }) => ({ selection, cursor, showCursor }));
    const restoreViews = [this.boards.checkpoint(), this.examples.checkpoint()];
    return () => {
      restoreDrawing();
      Object.assign(this, { tool, colour, clipboard, active });
      this.setLook(lookBefore);
      this.grids.forEach((grid, index) => Object.assign(grid, marks[index]));
      for (const restore of restoreViews) restore();
      this.show();
    };
  }

  setLook(change) {
    keepPreference("look", Object.assign(look, change));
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

  press(grid, cell, tool) {
    this.sizes.finish();
    this.takeBack = this.checkpoint();
    for (const other of this.grids) other.showCursor = false;
    this.active = grid;
    grid.cursor = grid.inside(cell);
    this.use(tool);
  }

  // Starts a tool at the cursor, and says what dragging on from there does. A drag may leave the grid.
  use(tool) {
    const { drawing, active } = this;
    const drawable = active === this.output;
    let at = active.cursor;
    const inSelection = drawable && drawing.selection && cells.within(drawing.selection, ...at);
    this.action = tool;
    if (tool === "select" && inSelection) {
      this.action = "move";
      this.drag = (cell) => {
        const to = active.inside(cell);
        drawing.move(to[0] - at[0], to[1] - at[1]);
        at = to;
        this.redraw(active);
      };
    } else if (tool === "select") {
      this.select(cells.between(at, at));
      this.drag = (to) => {
        this.select(cells.between(at, active.inside(to)));
        this.redraw(active);
      };
    } else if (tool === "pick" || !drawable) {
      this.choose(active.cells[at[0]][at[1]]);
    } else if (tool === "fill") {
      if (inSelection) drawing.colourSelection(this.colour);
      else drawing.replace(cells.flood(drawing.grid, at, this.colour));
    } else if (tool === "paint") {
      this.select(null);
      drawing.replace(cells.line(drawing.grid, at, at, this.colour));
      this.drag = (to) => {
        drawing.replace(cells.line(drawing.grid, at, to, this.colour, active.visible));
        at = to;
        active.cursor = to;
        this.redraw(active);
      };
    }
    this.redraw(active);
  }

  release() {
    this.drag = null;
    this.drawing.commit(this.action);
    this.show();
  }

  // What began as a stroke turned out to be a gesture.
  abandon() {
    this.drag = null;
    this.takeBack();
  }

  run(command, view = this.boards) {
    this.sizes.finish();
    const { drawing, output, active, selection } = this;
    const piece = () => (selection ? cells.cut(active.cells, selection) : active.cells);
    const commands = {
      undo: () => drawing.travel(drawing.past, drawing.future, "undo"),
      redo: () => drawing.travel(drawing.future, drawing.past, "redo"),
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
      digits: () => this.setLook({ digits: !look.digits }),
      safe: () => this.setLook({ safe: !look.safe }),
    };
    if (command in TOOLS) this.tool = command;
    else if (command in ZOOM) view[command]();
    else commands[command]();
    drawing.commit(command);
    this.show();
  }

  // True if the key was ours.
  key(event) {
    const { key, target } = event;
    if (this.pointers.contact) return true; // not even to scroll the grid under the brush
    if (key === "Enter" && (event.ctrlKey || event.metaKey)) {
      if (this.sizes.reportValidity()) this.form.requestSubmit();
      return true;
    }
    if (key === "Enter" && this.sizes.boxes.includes(target)) {
      this.sizes.finish();
      return true;
    }
    if (target.matches("textarea, input")) return false;
    if (this.prose.takes(event)) return true;
    const letter = key.toLowerCase();
    const command = event.ctrlKey || event.metaKey ? WITH_CONTROL[letter] : !event.altKey && KEYS[letter];
    const onGrid = this.active.contains(target);
    // By position too, for keyboards whose digits need Shift.
    const digit = !event.ctrlKey && !event.metaKey && !event.altKey && (/^\d$/.test(key) ? key : event.code.match(/^Digit(\d)$/)?.[1]);
    if (command) this.run(command === "undo" && event.shiftKey ? "redo" : command, this.viewOf(target));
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
    active.bring([y + 0.5, x + 0.5], active.middle);
    this.goTo(active, `Row ${y + 1}, column ${x + 1}: ${palette().names[(active === this.output ? drawing.grid : active.cells)[y][x]]}`);
  }

  redraw(grid) {
    Object.assign(this.output, { cells: this.drawing.grid, selection: this.drawing.selection });
    this.output.cursor = this.output.inside(this.output.cursor);
    grid.draw();
  }

  get toolHint() {
    const isByFinger = matchMedia("(pointer: coarse)").matches && this.tool !== "pan";
    return isByFinger ? HINTS.finger : HINTS[this.tool];
  }

  show(hint = this.toolHint) {
    const { drawing, output, form } = this;
    for (const grid of this.grids) {
      const state = JSON.stringify([look, grid.selection, grid.showCursor && grid.cursor]);
      if (grid === output || state !== grid.drawnState) this.redraw(grid);
      grid.drawnState = state;
    }
    this.showButtons();
    this.sizes.show(drawing.grid);
    this.hint.textContent = hint;
    form.dataset.tool = this.tool;
    form.elements.answer.value = `|${cells.pack(drawing.grid)}|`;
    form.elements.actions.value = JSON.stringify(drawing.actions);
    this.draft.save(drawing);
  }

  showButtons() {
    const { drawing } = this;
    const pressed = { ...look, zoom: this.boards.isZoomed };
    const possible = { undo: drawing.past.length, redo: drawing.future.length, paste: this.clipboard, crop: this.selection };
    for (const button of this.querySelectorAll("[data-command]")) {
      const { command } = button.dataset;
      if (command in TOOLS || command in pressed) button.ariaPressed = pressed[command] ?? command === this.tool;
      if (command in possible) button.ariaDisabled = !possible[command];
    }
    this.querySelectorAll("[data-colour]").forEach((button, value) => {
      const { colours, names, dark } = palette();
      Object.assign(button, { ariaPressed: value === this.colour, ariaLabel: `${value}, ${names[value]}` });
      Object.assign(button.style, { background: `#${colours[value]}`, color: dark.includes(value) ? "#fff" : "#000" });
    });
  }
}

customElements.define("arc-editor", ArcEditor);
