// Tools take minutes to install, so they live in a per-user cache that every checkout shares.
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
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
  mkdirSync(cache, { recursive: true });
  const staging = mkdtempSync(join(cache, `.${name}-`));
  // Ctrl-C then ends only the installer, which leaves this process alive to clear up.
  const outliveInterrupt = () => {};
  process.on('SIGINT', outliveInterrupt);
  try {
    install(join(staging, name));
    symlinkSync(join(basename(staging), name), join(cache, name));
  } catch (error) {
    rmSync(staging, { recursive: true, force: true });
    if (error.code !== 'EEXIST') throw error;
  } finally {
    process.off('SIGINT', outliveInterrupt);
  }
}
