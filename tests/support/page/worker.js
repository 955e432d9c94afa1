import './realm.js';
import { report } from './report.js';

addEventListener('message', async ({ data: [action, args], ports: [port] }) => {
  port.postMessage(await report(action, args));
});
postMessage('ready');
