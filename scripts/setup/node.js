import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { capture, findOnPath, prependToPath, root, run } from '../shell.js';
import { installFromCondaForge, useCached } from './cache.js';

/** Installs the locked development dependencies unless they are there, and puts their commands on PATH. */
export function setUpPackages() {
  // Without --ignore-scripts, `prepare` would start a second build inside this one.
  if (!packagesAreInstalled()) run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-dry-run']);
  prependToPath(join(root, 'node_modules/.bin'));
}

/** The build runs on Node 20, but the tests and some of the benchmark's peers need 24. */
export function setUpRecentNode() {
  if (Number.parseInt(capture('node', ['--print', 'process.versions.node']), 10) >= 24) return;
  if (findOnPath('micromamba')) {
    useCached('conda-node-24', (folder) => installFromCondaForge(folder, ['nodejs=24']));
  } else {
    useCached('npm-node-24', (folder) => run('npm', ['install', '--prefix', folder, 'node@24']), 'node_modules/.bin');
  }
}

function packagesAreInstalled() {
  // npm writes this record last, so an interrupted install has none.
  const record = join(root, 'node_modules/.package-lock.json');
  if (!existsSync(record)) return false;
  const installed = packagesIn(record);
  return Object.entries(packagesIn(join(root, 'package-lock.json'))).every(
    ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version,
  );
}

function packagesIn(lockFile) {
  return JSON.parse(readFileSync(lockFile, 'utf8')).packages;
}
