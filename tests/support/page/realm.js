// The globals that a function passed to `run` can use, in a tab, a worker or a frame.
import * as library from '/dist/index.js';
import { startGuest } from './guests.js';
import { report } from './report.js';
import { describeError, settle } from './settle.js';
import { storedText } from './storage.js';
import { sleep, until } from './until.js';

const uncaught = [];
addEventListener('error', (event) => uncaught.push(`${event.message}\n${event.error?.stack}`));
addEventListener('unhandledrejection', ({ reason }) => uncaught.push(`Unhandled ${reason}\n${reason?.stack}`));

const warnings = [];
console.warn = (...parts) => warnings.push(parts.join(' '));

/** Makes the client `api`, whose events collect in `events`. */
function useClient(config) {
  const events = [];
  const api = createClient(config);
  api.on('*', (event) => events.push(event));
  Object.assign(globalThis, { api, events });
}

// Chromium reuses compiled code between pages, and an `import()` in it would ask an earlier test's origin.
const load = (path) => import(path);

const calls = [];

function startCall(kind, input, init) {
  const controller = new AbortController();
  const call = { controller, pending: true };
  const send = kind === 'json' ? api.json : api;
  call.result = settle(send(input, { ...init, signal: controller.signal })).finally(() => {
    call.pending = false;
  });
  return calls.push(call) - 1;
}

Object.assign(globalThis, library, { calls, uncaught, warnings, guests: [] });
Object.assign(globalThis, {
  describeError,
  load,
  report,
  settle,
  sleep,
  startCall,
  startGuest,
  storedText,
  until,
  useClient,
});
