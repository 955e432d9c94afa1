// A worker or frame that runs the functions which its page sends. A service worker can import nothing later.
import './realm.js';
import './outbox.js';
import { report } from './report.js';

addEventListener('message', async ({ data: [action, args], ports: [port] }) => {
  port.postMessage(await report(action, args));
});

// As a service worker, it sends the requests under its scope through the test's client.
addEventListener('fetch', (event) => {
  if (new URL(event.request.url).pathname.startsWith('/page/app/')) event.respondWith(api(event.request));
});

// Only a dedicated worker has to say when it is ready.
if (globalThis.DedicatedWorkerGlobalScope) postMessage('ready');
