// Tools take minutes to install, so they live in a per-user cache that every checkout shares.
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { prependToPath, run } from '../shell.js';

const cache = resolve(
  process.env.RESILIENT_FETCH_CACHE || join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'resilient-fetch'),
);

export function isCached(name) {
  return existsSync(join(cache, name));
}

/** Puts a tool's `bin` folder on PATH, first calling `install(folder)` if the cache lacks it. */
export function useCached(name, install, bin = 'bin') {
  if (!isCached(name)) installWhole(name, install);
  prependToPath(join(cache, name, bin));
}

export function installFromCondaForge(folder, packages) {
  run('micromamba', ['create', '--yes', '--prefix', folder, '--override-channels', '-c', 'conda-forge', ...packages]);
}

// The tool gets its name only once it is whole, so an interrupted or concurrent install is never used.
// The name is a link because a conda environment cannot be moved.
function installWhole(name, install) {
  console.error(`Installing ${name} in ${cache}`);
  const prefix = `.${name}-by-`;
  mkdirSync(cache, { recursive: true });
  removeAbandoned(prefix);
  const staging = prefix + process.pid;
  mkdirSync(join(cache, staging));
  try {
    install(join(cache, staging, name));
    symlinkSync(join(staging, name), join(cache, name));
  } catch (error) {
    rmSync(join(cache, staging), { recursive: true, force: true });
    if (error.code !== 'EEXIST') throw error;
  }
}

function removeAbandoned(prefix) {
  for (const entry of readdirSync(cache).filter((entry) => entry.startsWith(prefix))) {
    const installer = Number(entry.slice(prefix.length));
    if (installer === process.pid || !isRunning(installer))
      rmSync(join(cache, entry), { recursive: true, force: true });
  }
}

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
