// A key presses the control that names it in `data-key`. Also brings the marked sentence into view.
const main = document.querySelector("main");

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("textarea, input:not([type=radio], [type=checkbox])")) {
    // Enter in a note would press the form's first button, which is an answer.
    if (key === "Escape" || (key === "Enter" && target.matches("input[data-key]"))) {
      event.preventDefault();
      main.querySelector("h1").focus({ preventScroll: true });
    }
    return;
  }
  const name = event.code.match(/^Digit(\d)$/)?.[1] ?? key.toLowerCase();
  const control = [...main.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === name);
  if (key === "Enter" && target.matches("[type=radio]") && !main.querySelector(".primary")) event.preventDefault();
  if (!control) return;
  event.preventDefault();
  if (event.repeat) return; // a key held down must not answer the next item too
  control.focus({ preventScroll: true });
  control.click();
});

function reveal() {
  const mark = main.querySelector("mark");
  if (!mark) return;
  const pane = mark.closest(".card");
  pane.scrollTop += mark.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
}
main.addEventListener("htmx:afterSettle", reveal);
reveal();
