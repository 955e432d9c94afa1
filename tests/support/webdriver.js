import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { until } from './page/until.js';

/** Starts a WebDriver server with one session, and gives the function that sends it commands. */
export async function startSession({ command, capabilities }, scriptTimeout) {
  const port = await freePort();
  const [program, ...args] = command(port);
  const scratch = mkdtempSync(join(tmpdir(), 'browser-'));
  // In a process group of its own, so that the browser and the display end with the driver.
  const driver = spawn(program, args, { detached: true, stdio: 'ignore', env: { ...process.env, TMPDIR: scratch } });
  const interrupt = () => process.exit(130);
  function stop(signal) {
    process.off('exit', stop).off('SIGINT', interrupt).off('SIGTERM', interrupt);
    if (driver.exitCode === null && driver.signalCode === null)
      process.kill(-driver.pid, signal === 'SIGKILL' ? signal : 'SIGTERM');
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
  process.on('exit', stop).on('SIGINT', interrupt).on('SIGTERM', interrupt);

  async function request(method, path, body) {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, {
      method,
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebDriver ${method} ${path}: ${value.error}: ${value.message}`);
    return value;
  }

  try {
    await until(() => request('GET', '/status').catch(() => false));
    const alwaysMatch = { ...capabilities, acceptInsecureCerts: true, timeouts: { script: scriptTimeout } };
    const session = await request('POST', '/session', { capabilities: { alwaysMatch } });
    const send = (method, path, body) => request(method, `/session/${session.sessionId}${path}`, body);
    const end = () => send('DELETE', '').finally(stop);
    return { send, version: session.capabilities.browserVersion, end, kill: () => stop('SIGKILL') };
  } catch (error) {
    stop();
    throw error;
  }
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
