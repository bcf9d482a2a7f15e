// What every step adds to its plain form: drafts that survive a reload, time on the item, and saves that retry.
const main = document.querySelector("main");
const offline = document.getElementById("offline");
const ARMED_MS = 8000;
let started, earlier, written, retry, timer, pause, draft, armed;

const form = () => main.querySelector("form");
const fields = () => [...form().querySelectorAll("textarea, input:not([type=hidden])")].filter((field) => field.name);
export const elapsed = () => Math.round(earlier + performance.now() - started);

// Browsers may refuse storage; the work then simply does not outlive the page.
function read(name) {
  try {
    return JSON.parse(localStorage.getItem(`${location.pathname} ${name}`));
  } catch {
    return null;
  }
}

function write(name, value) {
  try {
    localStorage.setItem(`${location.pathname} ${name}`, JSON.stringify(value));
  } catch {}
}

// A draft is named for its person and its item, so that no tab can overwrite the work on another.
export const keep = (part, value) => write(`${draft} ${part}`, value);

export function recall(part) {
  const unnamed = read(part); // where release 0.1.0 kept its one draft
  return read(`${draft} ${part}`) ?? (unnamed?.draft === draft ? unnamed.value : null);
}

function forgetDraft() {
  try {
    for (const name of Object.keys(localStorage)) {
      if (name.startsWith(`${location.pathname} ${draft} `)) localStorage.removeItem(name);
    }
  } catch {}
}

// These last for the whole study.
export const keepPreference = (name, value) => write(`prefers ${name}`, value);
export const recallPreference = (name) => read(`prefers ${name}`);

const isChoice = (field) => field.type === "radio" || field.type === "checkbox";

// Several boxes of one name can be ticked, so each is kept under its own.
const nameOf = (field) => (field.type === "checkbox" ? `${field.name} ${field.value}` : field.name);

const texts = () => fields().filter((field) => field.type.startsWith("text"));
const textLength = () => texts().reduce((sum, field) => sum + field.value.length, 0);

function keepDraft() {
  if (!form()) return;
  const entered = fields().filter((field) => !isChoice(field) || field.checked);
  keep("form", { ms: elapsed(), written, values: Object.fromEntries(entered.map((field) => [nameOf(field), field.value])) });
}

function begin() {
  if (draft && draft !== form()?.dataset.draft) forgetDraft();
  draft = form()?.dataset.draft;
  if (!form()) return;
  const { ms = 0, values = {}, written: counted } = recall("form") ?? {};
  written = counted ?? { typed: textLength(), pasted: 0 };
  [started, earlier] = [performance.now(), ms];
  for (const field of fields().filter((field) => nameOf(field) in values)) {
    if (isChoice(field)) field.checked = field.value === values[nameOf(field)];
    else field.value = values[field.name];
  }
}

export function countAsTyped(characters) {
  written.typed += characters;
}

// Counts only: never which keys, nor when.
main.addEventListener("beforeinput", ({ isTrusted, inputType, data }) => {
  if (isTrusted && inputType.startsWith("insert")) written[/Paste|Drop/.test(inputType) ? "pasted" : "typed"] += data?.length ?? 1;
});
main.addEventListener("input", keepDraft);
addEventListener("pagehide", keepDraft);
addEventListener("storage", ({ key, newValue }) => {
  if (newValue && key === `${location.pathname} ${draft} form`) begin(); // another tab has written more
});

// A button with `data-confirm` asks first. It stops asking at any other click, at Escape, or after a while.
function arm(button) {
  const cancel = Object.assign(document.createElement("button"), { type: "button", className: "quiet", textContent: "Cancel" });
  armed = { button, cancel, label: button.textContent, timer: setTimeout(disarm, ARMED_MS) };
  button.textContent = button.dataset.confirm;
  button.classList.add("armed");
  button.after(cancel);
}

function disarm() {
  if (!armed) return;
  const { button, cancel, label } = armed;
  clearTimeout(armed.timer);
  armed = null;
  button.textContent = label;
  button.classList.remove("armed");
  if (document.activeElement === cancel) button.focus({ preventScroll: true });
  cancel.remove();
}

document.addEventListener("click", (event) => {
  // The next item can arrive between the two clicks of a double click, with its button in the same place.
  if (event.detail > 1 && event.target.closest("button")?.type === "submit") return event.preventDefault();
  const button = event.target.closest("[data-confirm]");
  if (button && button === armed?.button) return;
  disarm();
  if (!button) return;
  event.preventDefault();
  arm(button);
}, { capture: true });
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") disarm();
  if (event.repeat && event.key === "Enter" && event.target === armed?.button) event.preventDefault();
});

main.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.parameters.seconds ??= elapsed() / 1000;
  detail.parameters.pasted ??= written.pasted;
  detail.parameters.untyped ??= Math.max(textLength() - written.typed - written.pasted, 0);
  written = { typed: textLength(), pasted: 0 }; // a second attempt at this item starts its counts afresh
  const values = Object.fromEntries([...detail.formData.keys()].map((name) => [name, detail.formData.getAll(name)]));
  retry = () => htmx.ajax("post", location.href, { source: main, target: main, values }).catch(() => {}); // see afterRequest
  clearTimeout(timer);
  keepDraft();
});
// The server answers an incomplete or out-of-date form with the step to show.
main.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if ([409, 422].includes(detail.xhr.status)) Object.assign(detail, { shouldSwap: true, isError: false });
});
main.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful) return;
  offline.hidden = false;
  pause = Math.min((pause || 500) * 2, 8000);
  timer = setTimeout(retry, pause * (0.5 + Math.random()));
});
offline.querySelector("button").addEventListener("click", () => retry());

main.addEventListener("htmx:afterSwap", () => {
  [offline.hidden, pause] = [true, 0];
  begin();
  scrollTo(0, 0);
  (main.querySelector("[autofocus]") ?? main.querySelector("h1")).focus({ preventScroll: true });
});
begin();
