import { until } from './until.js';

/** Each starts `guest.js`, and gives the function that posts to it. */
const STARTERS = {
  async worker() {
    const worker = new Worker('/page/guest.js', { type: 'module' });
    await new Promise((resolve, reject) => {
      worker.onmessage = resolve;
      worker.onerror = (event) => reject(new Error(`The worker did not start: ${event.message}`));
    });
    return (message, transfer) => worker.postMessage(message, transfer);
  },
  async serviceWorker() {
    const registration = await navigator.serviceWorker.register('/page/guest.js', { type: 'module', scope: 'app/' });
    await until(() => registration.active?.state === 'activated');
    return (message, transfer) => registration.active.postMessage(message, transfer);
  },
  async sandbox() {
    const frame = Object.assign(document.createElement('iframe'), { sandbox: 'allow-scripts', src: 'guest.html' });
    await new Promise((resolve) => document.body.appendChild(frame).addEventListener('load', resolve));
    return (message, transfer) => frame.contentWindow.postMessage(message, '*', transfer);
  },
};

/** Starts a worker or frame with the same globals as the page, and gives a `report` that runs in it. */
export async function startGuest(kind) {
  const post = await STARTERS[kind]();
  return (action, args) =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => resolve(data);
      post([action, args], [port2]);
    });
}
