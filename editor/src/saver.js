// Keeps one editor and the server's copy of its cell in step. workbench/workspace/editing.py is the other half.
const TYPING_PAUSE_MS = 500;
const OVERDUE_MS = 4000;
const LARGEST_KEEPALIVE_BYTES = 60_000; // browsers refuse more

export class Saver {
  writer = crypto.randomUUID();
  sequence = 0;
  runs = 0;
  acknowledged = 0;
  timer = null;
  unsavedSince = 0;

  // `send` goes over Streamlit's websocket, so an edit arrives before the click that follows it.
  constructor(cell, currentText, send) {
    Object.assign(this, { cell, currentText, send, base: cell.revision });
  }

  get isSaved() {
    return this.timer === null && this.acknowledged === this.sequence;
  }

  get isOverdue() {
    return this.acknowledged < this.sequence && Date.now() - this.unsavedSince > OVERDUE_MS;
  }

  edited() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.flush(), TYPING_PAUSE_MS);
  }

  flush() {
    if (this.timer !== null) this.send(this.#message());
  }

  run() {
    this.runs += 1;
    this.send(this.#message());
  }

  // For when the websocket is gone, or is about to go with the page.
  async flushByRequest() {
    if (this.isSaved) return;
    const message = this.#message();
    const body = new Blob([JSON.stringify(message)]);
    const request = { method: "POST", body, keepalive: body.size < LARGEST_KEEPALIVE_BYTES };
    const response = await fetch("/editor/edits", request).catch(() => null);
    if (response?.ok) this.acknowledged = Math.max(this.acknowledged, message.sequence);
  }

  // Returns whether the editor should now show the server's text, which someone else changed.
  received(cell) {
    this.cell = cell;
    this.acknowledged = Math.max(this.acknowledged, cell.sequences[this.writer] ?? 0);
    if (!this.isSaved || cell.revision < this.base) return false;
    this.base = cell.revision;
    return cell.text !== this.currentText();
  }

  #message() {
    if (this.acknowledged === this.sequence) this.unsavedSince = Date.now();
    if (this.timer !== null) this.sequence += 1;
    clearTimeout(this.timer);
    this.timer = null;
    const { writer, sequence, base, runs } = this;
    const { notebook, name, id: cell, kind } = this.cell;
    return { notebook, name, cell, kind, text: this.currentText().toWellFormed(), base, writer, sequence, runs };
  }
}
