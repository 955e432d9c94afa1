import { spawn } from 'node:child_process';
import { buildPackage } from './build/package.js';
import { main, root } from './shell.js';

await main((args) => {
  buildPackage();
  const server = spawn('node', ['www/server/cli.js', ...args], { cwd: root, stdio: 'inherit' });
  // A process manager signals only this process; the server must not outlive it and keep the port.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => server.kill(signal));
  server.on('exit', (code) => process.exit(code ?? 0));
});
