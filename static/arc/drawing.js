// The grid being drawn, with its selection, its undo history and the log of what was done to it.
import * as cells from "./cells.js";

const MOST_ACTIONS = 5000;
const MOST_LOG_CHARACTERS = 400_000;
const MOST_UNDOS = 200;

export class Drawing {
  selection = null;
  lifted = null; // a piece that is being placed, and what lies under it, so that moving it rubs nothing out
  past = [];
  future = [];
  actions = [];

  constructor(grid, clock) {
    this.grid = this.committed = grid;
    this.clock = clock;
  }

  // Everything since the last commit becomes one step of undo.
  commit(action) {
    if (cells.pack(this.grid) === cells.pack(this.committed)) return;
    this.past = [...this.past.slice(-MOST_UNDOS), this.committed];
    this.future = [];
    this.settle(action);
  }

  settle(action) {
    this.log(action, cells.changes(this.committed, this.grid));
    this.committed = this.grid;
  }

  log(action, change = "") {
    const characters = this.actions.reduce((sum, entry) => sum + entry[2].length, 0);
    if (this.actions.length < MOST_ACTIONS && characters < MOST_LOG_CHARACTERS) {
      this.actions.push([this.clock(), action, change]);
    }
  }

  // Returns a function that puts everything back as it is now, and leaves no trace in the history or the log.
  checkpoint() {
    const state = { ...this, past: [...this.past], future: [...this.future], actions: [...this.actions] };
    return () => Object.assign(this, state);
  }

  select(box) {
    [this.selection, this.lifted] = [box, null];
  }

  replace(grid) {
    this.select(null);
    this.grid = grid;
  }

  travel(from, to, action) {
    if (!from.length) return;
    to.push(this.grid);
    this.replace(from.pop());
    this.settle(action);
  }

  lift() {
    const { grid, selection } = this;
    return (this.lifted ??= { piece: cells.cut(grid, selection), under: cells.colour(grid, selection, 0) });
  }

  place(piece, top, left, under = this.lift().under) {
    this.lifted = { piece, under };
    this.selection = cells.boxOf(piece, top, left);
    this.grid = cells.paste(under, piece, top, left);
  }

  move(down, right) {
    const { top, left, height, width } = this.selection;
    const stop = (value, size, limit) => Math.max(1 - size, Math.min(value, limit - 1));
    this.place(this.lift().piece, stop(top + down, height, this.grid.length), stop(left + right, width, this.grid[0].length));
  }

  transform(change) {
    if (this.selection) this.place(change(this.lift().piece), this.selection.top, this.selection.left);
    else this.replace(change(this.grid));
  }

  colourSelection(value) {
    this.grid = cells.colour(this.grid, this.selection, value);
    this.lifted = null;
  }
}
