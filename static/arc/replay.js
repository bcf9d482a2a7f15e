// <answer-replay detail="{...}">: plays back the editor's action log.
import * as cells from "./cells.js";
import "./grid.js";

function frames(actions) {
  let grid = [[0]];
  return actions.map(([ms, action, change]) => {
    if (change.includes(",")) {
      for (const cell of change.split(" ")) {
        const [y, x, colour] = cell.split(",").map(Number);
        grid = cells.paste(grid, [[colour % 10]], y, x);
      }
    } else if (/^\d+(\|\d+)*$/.test(change)) grid = cells.parse(change);
    return { grid, caption: `${(ms / 1000).toFixed(1)} s: ${action}` };
  });
}

class AnswerReplay extends HTMLElement {
  connectedCallback() {
    const all = frames(JSON.parse(this.getAttribute("detail"))?.actions ?? []);
    if (!all.length) return;
    this.innerHTML = `<arc-grid cells="0"></arc-grid><button type="button" class="quiet">Play</button>
      <input type="range" max="${all.length - 1}" aria-label="Editing step"><br><small></small>`;
    const [grid, play, slider, , caption] = this.children;
    const show = (index) => {
      [slider.value, grid.cells, caption.textContent] = [index, all[index].grid, all[index].caption];
      grid.draw();
    };
    const playFrom = (index) => {
      show(index);
      clearTimeout(this.timer);
      if (index + 1 < all.length) this.timer = setTimeout(playFrom, 350, index + 1);
    };
    slider.addEventListener("input", () => clearTimeout(this.timer) ?? show(+slider.value));
    play.addEventListener("click", () => playFrom(0));
    show(all.length - 1);
  }
}

customElements.define("answer-replay", AnswerReplay);
