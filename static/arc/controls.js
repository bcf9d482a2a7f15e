// The editor's buttons. Each command has one key, shown on its button.
export const TOOLS = { paint: ["Paint", "b"], fill: ["Fill", "f"], pick: ["Pick colour", "i"], select: ["Select", "s"], pan: ["Scroll", "p"] };
const HISTORY = { undo: ["Undo", "z"], redo: ["Redo", "y"] };
const WHOLE = { copyInput: ["Copy input", "t"], clear: ["Clear", "e"] };
const PIECE = {
  copy: ["Copy", "c"],
  paste: ["Paste", "v"],
  rotate: ["Rotate", "r"],
  mirror: ["Flip ↔", "h"],
  flip: ["Flip ↕", "u"],
  crop: ["Crop", "x"],
};
const LOOK = { digits: ["Digits", "d"], safe: ["Colour-blind", "a"] };
export const ZOOM = { zoom: ["Zoom", "m"], zoomOut: ["Smaller", "-"], zoomIn: ["Larger", "+"] };
export const KEYS = Object.fromEntries(
  Object.entries({ ...TOOLS, ...HISTORY, ...WHOLE, ...PIECE, ...LOOK, ...ZOOM }).map(([command, [, key]]) => [key, command]),
);

const group = (name, content) => `<div role="group" aria-label="${name}">${content}</div>`;
const buttons = (name, commands) =>
  group(
    name,
    Object.entries(commands)
      .map(
        ([command, [label, key]]) =>
          `<button type="button" data-command="${command}" aria-keyshortcuts="${key}">${label} ` +
          `<kbd aria-hidden="true">${key.toUpperCase()}</kbd></button>`,
      )
      .join(""),
  );
const size = (label) => `<label>${label} <input type="number" min="1" max="30" required form="none"></label>`;
const swatches = [...Array(10).keys()].map((value) => `<button type="button" data-colour="${value}">${value}</button>`);

export const CONTROLS = [
  group("Colours", swatches.join("")),
  buttons("Tools", TOOLS),
  buttons("History", HISTORY),
  buttons("Zoom", ZOOM),
  group("Size", size("Height") + size("Width")),
  buttons("Whole grid", WHOLE),
  buttons("Selection, or the whole grid", PIECE),
  buttons("View", LOOK),
  `<p class="soft hint" aria-live="polite"></p>`,
].join("");

export const HINTS = {
  paint: "Click or drag to paint. Right-click any grid to pick its colour.",
  fill: "Click to fill a connected area, or a selection.",
  pick: "Click a cell of any grid to take its colour.",
  select: "Drag on any grid to select. Drag a selection in your output to move it.",
  pan: "Drag to scroll the grid. Choose a tool to draw again.",
  finger: "Tap a cell, or hold and then drag. Swipe to scroll, and pinch to zoom.",
  keys: "Arrows move, 0–9 paint, Space uses the tool, Shift+arrows select, Alt+arrows move a selection, G goes to the next grid, Ctrl+Enter submits.",
};
