// Someone who writes their rule while the focus is on a grid is not asking for shortcuts. As soon as a run of keys
// reads as words, all that it did is taken back, and the text goes to the rule's box.
import { countAsTyped } from "../rater.js";
import { KEYS } from "./controls.js";

const PAUSE_MS = 2000;
const NEUTRAL_KEYS = ["Shift", "CapsLock", "Dead", "AltGraph"];

export class Prose {
  run = null;

  constructor(editor, on) {
    this.editor = editor;
    on(document, "pointerdown", () => this.end());
  }

  end() {
    this.run = null;
  }

  // True if the key is part of a text.
  takes(event) {
    const { key, timeStamp } = event;
    if (NEUTRAL_KEYS.includes(key)) return false;
    if (this.run && timeStamp - this.run.time > PAUSE_MS) this.end();
    const isCorrection = key === "Backspace" && this.run;
    if ((key.length > 1 && !isCorrection) || event.ctrlKey || event.metaKey) {
      this.end();
      return false;
    }
    this.run ??= { text: "", takeBack: this.editor.checkpoint() };
    const { run } = this;
    run.time = timeStamp;
    run.text = isCorrection ? run.text.slice(0, -1) : run.text + key;
    run.isText ||= this.readsAsWords(run.text);
    if (!run.isText) return false;
    run.takeBack();
    this.write(run.text);
    return true;
  }

  readsAsWords(text) {
    const letters = text.toLowerCase().match(/\p{L}/gu) ?? [];
    if (letters.length < 2) return false;
    // Space is a command only at the keyboard's cursor.
    const endsWord = text.endsWith(" ") && !this.editor.active.showCursor;
    return endsWord || letters.some((letter) => letter !== "g" && !(letter in KEYS));
  }

  write(text) {
    const box = this.editor.form.elements.explanation;
    if (!box) return;
    this.end();
    box.focus();
    box.setSelectionRange(box.value.length, box.value.length);
    // As typing does, this tells the page's listeners and can be undone.
    document.execCommand("insertText", false, text);
    countAsTyped(text.length);
  }
}
