import { report } from './report.js';

/** Starts a module worker with the same globals as the page, and gives a `run` for it. */
export async function startWorker() {
  const source = `
    import '${new URL('realm.js', import.meta.url)}';
    onmessage = async ({ data: [action, args], ports: [port] }) =>
      port.postMessage(await (${report})((0, eval)(action), args));
    postMessage('ready');`;
  const worker = new Worker(URL.createObjectURL(new Blob([source], { type: 'text/javascript' })), { type: 'module' });
  await new Promise((resolve, reject) => {
    worker.onmessage = resolve;
    worker.onerror = (event) => reject(new Error(`The worker did not start: ${event.message}`));
  });
  return (action, args) =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => resolve(data);
      worker.postMessage([`(${action})`, args], [port2]);
    });
}
