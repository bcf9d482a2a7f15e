// What every step adds to its plain form: drafts that survive a reload, time on the item, and saves that retry.
const main = document.querySelector("main");
const offline = document.getElementById("offline");
let started, earlier, written, retry, timer, pause;

const form = () => main.querySelector("form");
const fields = () => [...form().querySelectorAll("textarea, input:not([type=hidden])")].filter((field) => field.name);
export const elapsed = () => Math.round(earlier + performance.now() - started);

// Browsers may refuse storage; the work then simply does not outlive the page.
export function recall(part) {
  try {
    const saved = JSON.parse(localStorage.getItem(`${location.pathname} ${part}`));
    return saved.draft === form().dataset.draft ? saved.value : null;
  } catch {
    return null;
  }
}

export function keep(part, value) {
  try {
    localStorage.setItem(`${location.pathname} ${part}`, JSON.stringify({ draft: form().dataset.draft, value }));
  } catch {}
}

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
  if (!form()) return;
  const { ms = 0, values = {}, written: counted } = recall("form") ?? {};
  written = counted ?? { typed: textLength(), pasted: 0 };
  [started, earlier] = [performance.now(), ms];
  for (const field of fields().filter((field) => nameOf(field) in values)) {
    if (isChoice(field)) field.checked = field.value === values[nameOf(field)];
    else field.value = values[field.name];
  }
}

// Counts only: never which keys, nor when.
main.addEventListener("beforeinput", ({ isTrusted, inputType, data }) => {
  if (isTrusted && inputType.startsWith("insert")) written[/Paste|Drop/.test(inputType) ? "pasted" : "typed"] += data?.length ?? 1;
});
main.addEventListener("input", keepDraft);
addEventListener("pagehide", keepDraft);
main.addEventListener("click", (event) => {
  // The next item can arrive between the two clicks of a double click, with its button in the same place.
  if (event.detail > 1 && event.target.closest("button")?.type === "submit") return event.preventDefault();
  const button = event.target.closest("[data-confirm]");
  if (!button) return;
  event.preventDefault();
  button.textContent = button.dataset.confirm;
  delete button.dataset.confirm;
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
