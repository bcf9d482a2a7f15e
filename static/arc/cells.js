// Grids as arrays of rows. Every function returns a new grid, which makes undo a list of old ones.
export const MOST = 30;
export const parse = (text) => text.split("|").map((row) => [...row].map(Number));
export const pack = (grid) => grid.map((row) => row.join("")).join("|");
export const make = (height, width, cell) =>
  Array.from({ length: height }, (_, y) => Array.from({ length: width }, (_, x) => cell(y, x)));
const map = (grid, cell) => make(grid.length, grid[0].length, (y, x) => cell(y, x) ?? grid[y][x]);

export const boxOf = (grid, top = 0, left = 0) => ({ top, left, height: grid.length, width: grid[0].length });
export const between = ([y, x], [toY, toX]) => ({
  top: Math.min(y, toY),
  left: Math.min(x, toX),
  height: Math.abs(y - toY) + 1,
  width: Math.abs(x - toX) + 1,
});
export const within = (box, y, x) =>
  y >= box.top && y < box.top + box.height && x >= box.left && x < box.left + box.width;

export const resize = (grid, height, width) => make(height, width, (y, x) => grid[y]?.[x] ?? 0);
export const cut = (grid, box) => make(box.height, box.width, (y, x) => grid[box.top + y]?.[box.left + x] ?? 0);
export const paste = (grid, piece, top, left) => map(grid, (y, x) => piece[y - top]?.[x - left]);
export const colour = (grid, box, value) => map(grid, (y, x) => (within(box, y, x) ? value : null));
export const rotate = (grid) => make(grid[0].length, grid.length, (y, x) => grid[grid.length - 1 - x][y]);
export const mirror = (grid) => grid.map((row) => [...row].reverse());
export const flip = (grid) => [...grid].reverse();

// A fast drag skips cells, so paint the whole line, as far as it is within the box.
export function line(grid, [y, x], [toY, toX], value, box = boxOf(grid)) {
  const result = grid.map((row) => [...row]);
  const steps = Math.max(Math.abs(toY - y), Math.abs(toX - x), 1);
  for (let step = 0; step <= steps; step++) {
    const row = Math.round(y + ((toY - y) * step) / steps);
    const column = Math.round(x + ((toX - x) * step) / steps);
    if (within(box, row, column)) result[row][column] = value;
  }
  return result;
}

export function flood(grid, start, value) {
  const result = grid.map((row) => [...row]);
  const old = grid[start[0]][start[1]];
  const open = old === value ? [] : [start];
  for (const [y, x] of open) {
    if (result[y]?.[x] !== old) continue;
    result[y][x] = value;
    open.push([y + 1, x], [y - 1, x], [y, x + 1], [y, x - 1]);
  }
  return result;
}

// For the action log: "row,column,colour" for each changed cell, or the whole grid where that is shorter.
export function changes(before, after) {
  const whole = pack(after);
  if (before.length !== after.length || before[0].length !== after[0].length) return whole;
  const cells = after.flatMap((row, y) => row.flatMap((value, x) => (value === before[y][x] ? [] : `${y},${x},${value}`)));
  return cells.join(" ").length < whole.length ? cells.join(" ") : whole;
}
