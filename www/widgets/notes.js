import { createCell, element } from './cell.js';

const SHOWN = 3;
const STATES = {
  sending: ['idle', 'Sending'],
  saved: ['good', 'Saved'],
  queued: ['warn', 'In the outbox'],
  failed: ['bad', 'Failed'],
};

/** Returns the function that lists the notes on the server, with those that are on their way or have failed. */
export function mountNotes(side) {
  const cell = createCell('notes', side);
  const form = document.forms.note;
  const sent = [];
  const failed = [];

  form.addEventListener('submit', (event) => {
    event.preventDefault();
    const note = { at: Date.now(), text: form.elements.text.value };
    sent.push(note);
    side.send('/api/notes', { method: 'POST', json: note }).catch(() => failed.push(note));
  });

  return async ({ notes: saved }) => {
    // Where two have one time, they are one note, and the later state here wins.
    const byState = { sending: sent, queued: await queuedNotes(side.outbox), saved, failed };
    const byTime = new Map(
      Object.entries(byState).flatMap(([state, notes]) => notes.map((note) => [note.at, { ...note, state }])),
    );
    const latest = [...byTime.values()].sort((a, b) => b.at - a.at).slice(0, SHOWN);
    if (latest.length === 0) return cell.show('idle', 'Ready', 'No notes yet.');
    const lines = latest.map(({ at, text, state }) =>
      element('li', STATES[state][0], element('small', '', new Date(at).toLocaleTimeString('en-GB')), text),
    );
    cell.show(...STATES[latest[0].state], element('ul', 'notes', ...lines));
  };
}

async function queuedNotes(outbox) {
  const entries = (await outbox?.list()) ?? [];
  // An entry may be delivered between the listing and the reading.
  const notes = await Promise.allSettled(entries.map(async ({ id }) => (await outbox.read(id)).json()));
  return notes.flatMap(({ value }) => value ?? []);
}
