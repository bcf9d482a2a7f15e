// Grids that zoom and scroll together. The zoom lasts for the whole study, and the place for one puzzle.
import { keep, keepPreference, recall, recallPreference } from "../rater.js";

const LARGEST_CELL = 64;
const FINGER_CELL = 28;
const STEP = 1.4;

export class View {
  constructor(name, grids) {
    this.name = name;
    this.grids = grids;
    if (!grids.length) return;
    this.apply(recallPreference(`${name} zoom`) ?? 0);
    const place = recall(`${name} place`);
    for (const grid of grids) {
      if (place) grid.place = place;
      grid.onmove = () => this.follow(grid);
    }
  }

  get isZoomed() {
    return this.grids.some((grid) => grid.isZoomed);
  }

  // The grid with the smallest cells, which is the first to need zooming.
  get finest() {
    return this.grids.reduce((finest, grid) => (grid.fit < finest.fit ? grid : finest));
  }

  // Returns a function that goes back to the present zoom.
  checkpoint() {
    const { least } = this;
    return () => least !== this.least && this.zoomTo(least);
  }

  apply(zoom) {
    this.least = zoom;
    for (const grid of this.grids) {
      grid.zoom = zoom;
      grid.draw();
    }
  }

  follow(leader) {
    const { place } = leader;
    for (const grid of this.grids) {
      if (grid !== leader) grid.place = place;
    }
    keep(`${this.name} place`, place);
  }

  // Gives cells this side in pixels, while the spot of `grid` that is under `point` stays there.
  zoomTo(side, grid = this.finest, point = grid.middle) {
    const zoom = side > grid.fit ? Math.min(side, LARGEST_CELL) : 0;
    const spot = grid.spotAt(point);
    const { top } = grid.getBoundingClientRect();
    this.apply(zoom);
    scrollBy(0, grid.getBoundingClientRect().top - top); // the grids above it may have grown
    grid.bring(spot, point);
    keepPreference(`${this.name} zoom`, zoom);
  }

  zoomIn() {
    this.zoomTo(this.finest.side * STEP);
  }

  zoomOut() {
    this.zoomTo(this.finest.side / STEP);
  }

  zoom() {
    this.zoomTo(this.isZoomed ? 0 : Math.max(FINGER_CELL, this.finest.side * STEP));
  }
}
