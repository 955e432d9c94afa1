// Tests and the demo may read the build's output while it is rebuilt, so no file is ever half written.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { root } from '../shell.js';

export const generated = join(root, 'pkg-template/generated');

/** Calls `use` with a new folder on the checkout's file system, and removes it afterwards. */
export function withScratchFolder(use) {
  mkdirSync(join(root, 'target'), { recursive: true });
  const folder = mkdtempSync(join(root, 'target/scratch-'));
  try {
    return use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export function holds(path, content) {
  return existsSync(path) && readFileSync(path).equals(Buffer.from(content));
}

export function replaceFile(path, content) {
  if (holds(path, content)) return;
  mkdirSync(dirname(path), { recursive: true });
  withScratchFolder((scratch) => {
    writeFileSync(join(scratch, 'next'), content);
    renameSync(join(scratch, 'next'), path);
  });
}

export function replaceFolder(folder, source) {
  const names = filesIn(source);
  for (const name of names) replaceFile(join(folder, name), readFileSync(join(source, name)));
  for (const name of filesIn(folder)) if (!names.includes(name)) rmSync(join(folder, name), { force: true });
}

export function filesIn(folder) {
  return readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
}
