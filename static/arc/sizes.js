// The height and width boxes. The grid follows each keystroke, so that what is shown and sent is never behind them.
import { MOST, resize } from "./cells.js";

function sizeIn(box, otherwise) {
  if (box.value === "") return otherwise;
  return Math.max(1, Math.min(Math.round(box.value), MOST));
}

export class Sizes {
  isTyping = false;

  constructor(editor, on) {
    this.editor = editor;
    this.boxes = [...editor.querySelectorAll("[type=number]")];
    for (const box of this.boxes) {
      on(box, "input", () => this.preview());
      on(box, "change", () => this.finish());
      on(box, "blur", () => this.finish());
    }
    on(editor.form, "submit", () => this.finish(), { capture: true });
    on(window, "pagehide", () => this.finish());
  }

  // From the grid as it was before the typing, or the 1 of 15 would cut the drawing down to one row.
  preview() {
    const { drawing } = this.editor;
    const grid = drawing.committed;
    const [height, width] = this.boxes;
    this.isTyping = true;
    drawing.replace(resize(grid, sizeIn(height, grid.length), sizeIn(width, grid[0].length)));
    this.editor.show();
  }

  finish() {
    if (!this.isTyping) return;
    this.isTyping = false;
    this.editor.drawing.commit("resize");
    this.editor.show();
  }

  reportValidity() {
    return this.boxes.every((box) => box.reportValidity());
  }

  show(grid) {
    if (this.isTyping) return;
    const [height, width] = this.boxes;
    height.value = grid.length;
    width.value = grid[0].length;
  }
}
