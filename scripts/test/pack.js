import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setUpPackages } from '../setup/node.js';
import { setUpRust } from '../setup/rust.js';
import { root, temporaryFolder } from '../shell.js';

/** Gives the step that builds, packs and unpacks the package, and tells the other steps where to find it. */
export function packingStep() {
  const folder = temporaryFolder();
  const { name, version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const tarball = join(folder, `${name}-${version}.tgz`);
  process.env.RESILIENT_FETCH_TARBALL = tarball;
  process.env.RESILIENT_FETCH_PACKAGE = join(folder, 'package');
  return {
    name: 'pack',
    lane: 'cargo',
    tools: [setUpPackages, setUpRust],
    commands: [
      [process.execPath, 'scripts/build.js'],
      ['npm', 'pack', '--ignore-scripts', '--silent', '--pack-destination', folder],
      ['tar', '-xzf', tarball, '-C', folder],
    ],
  };
}
