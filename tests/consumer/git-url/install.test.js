import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { temporaryFolder } from '../../../scripts/shell.js';
import { checkout, createApp, execute } from '../app.js';
import { testEveryUse } from '../uses.js';

// Compiled dependencies are kept between runs. They are not the checkout's own, because Cargo would then take this
// copy's build of the crate for a fresh build of the checkout.
const env = { CARGO_TARGET_DIR: join(checkout, 'target/git-install') };

testEveryUse(await createApp(`git+${pathToFileURL(await commitWorkingTree())}`, env));

/** A repository of the files as they are now, so that the test covers changes that are not yet committed. */
async function commitWorkingTree() {
  const repository = temporaryFolder();
  const listing = await execute('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: checkout,
  });
  for (const file of listing.stdout.split('\0').filter((file) => file && existsSync(join(checkout, file)))) {
    cpSync(join(checkout, file), join(repository, file));
  }
  const git = (...args) => execute('git', args, { cwd: repository, env: { PATH: process.env.PATH } });
  await git('init');
  await git('add', '--all');
  await git('-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '--message=Working tree');
  return repository;
}
