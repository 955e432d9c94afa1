/** Starts a module worker with the same globals as the page, and gives a `report` that runs in it. */
export async function startWorker() {
  const worker = new Worker(new URL('worker.js', import.meta.url), { type: 'module' });
  await new Promise((resolve, reject) => {
    worker.onmessage = resolve;
    worker.onerror = (event) => reject(new Error(`The worker did not start: ${event.message}`));
  });
  return (action, args) =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => resolve(data);
      worker.postMessage([action, args], [port2]);
    });
}
