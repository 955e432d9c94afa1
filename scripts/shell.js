// Everything here reports on stderr, because `npm pack --json` and the benchmark's tables own stdout.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** A failure whose message says it all, so that no stack trace need be shown. */
export class ScriptError extends Error {}

export async function main(script) {
  try {
    await script(process.argv.slice(2));
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    console.error(`\n${error.message}`);
    process.exitCode = 1;
  }
}

export function run(command, args, { env, stdout = process.stderr } = {}) {
  const result = spawnSync(command, args, {
    cwd: root,
    env: { ...process.env, ...env },
    stdio: ['inherit', stdout, 'inherit'],
    encoding: 'utf8',
  });
  if (result.status !== 0) {
    const cause = result.error?.message ?? result.signal ?? `exit code ${result.status}`;
    throw new ScriptError(`\`${[command, ...args].join(' ')}\` failed: ${cause}`);
  }
  return result.stdout;
}

export function capture(command, args) {
  return run(command, args, { stdout: 'pipe' });
}

export function succeeds(command, args) {
  return spawnSync(command, args, { cwd: root, stdio: 'ignore', timeout: 300_000 }).status === 0;
}

/** A new folder that goes when this process exits. */
export function temporaryFolder(parent = tmpdir()) {
  const folder = realpathSync(mkdtempSync(join(parent, 'resilient-fetch-')));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function findOnPath(command) {
  return process.env.PATH.split(delimiter)
    .map((folder) => join(folder, command))
    .find(existsSync);
}

export function prependToPath(folder) {
  process.env.PATH = folder + delimiter + process.env.PATH;
}
