// The drawing as the browser keeps it, which every tab that shows this puzzle shares.
import { elapsed, keep, recall } from "../rater.js";
import { pack, parse } from "./cells.js";
import { Drawing } from "./drawing.js";

const KEPT_UNDOS = 20;
const numberOf = (step) => Number(step.split(".").at(-1));

export class Draft {
  constructor(step) {
    this.step = step;
  }

  get isChangedElsewhere() {
    const saved = recall("grid");
    return saved !== null && JSON.stringify(saved) !== this.seen;
  }

  load(otherwise) {
    const saved = recall("grid");
    this.seen = JSON.stringify(saved);
    this.isOutdated = saved !== null && numberOf(saved.step) > numberOf(this.step);
    const drawing = new Drawing(saved ? parse(saved.grid) : otherwise, elapsed);
    if (saved) drawing.past = saved.past.map(parse);
    if (saved?.step === this.step) drawing.actions = saved.actions;
    else drawing.log("start", pack(drawing.grid));
    return drawing;
  }

  save({ committed, past, actions }) {
    // Another tab is at a later attempt, or has work that this one has yet to load.
    if (this.isOutdated || this.isChangedElsewhere) return;
    keep("grid", { grid: pack(committed), past: past.slice(-KEPT_UNDOS).map(pack), actions, step: this.step });
    this.seen = JSON.stringify(recall("grid")); // read back, since the browser may have refused it
  }
}
