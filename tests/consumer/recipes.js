import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { assert, scenario } from '../support/index.js';
import { checkout, createApp, lend } from './app.js';

const LIBRARIES = ['@octokit', '@supabase', '@tanstack', '@types', '@urql', 'axios', 'ky', 'msw', 'openapi-fetch'];
const REACT = ['react', 'react-dom', 'swr'];

export const app = await createApp();
for (const name of [...LIBRARIES, ...REACT]) lend(app, name);

const source = join(app, 'src');
cpSync(join(import.meta.dirname, 'fixtures/recipes'), source, { recursive: true });

/** The paths of the doc's code blocks, each written to the file that its first line names. */
export const recipeFiles = [
  ...readFileSync(join(checkout, 'docs/recipes.md'), 'utf8').matchAll(/^```\w+\n(.*?)^```/gms),
].map(([, code]) => {
  const file = join(source, code.match(/^\/\/ (\S+)\n/)[1]);
  writeFileSync(file, code);
  return file;
});

await build({
  entryPoints: [...recipeFiles, join(source, 'render.js')],
  outdir: join(app, 'dist'),
  bundle: true,
  splitting: true,
  format: 'esm',
  jsx: 'automatic',
});

const mounts = {
  '/recipes/': join(app, 'dist'),
  '/mockServiceWorker.js': join(app, 'node_modules/msw/lib/mockServiceWorker.js'),
};

/**
 * A scenario whose page can connect to its own origin alone, and must not try another. `open()` makes the exports of
 * the recipe and of `api.ts` globals of the page.
 */
export function recipe(file, name, body) {
  scenario(`${file}: ${name}`, { mounts }, async (stage) => {
    const open = () => stage.tab.run(confineAndLoad, file);
    await open();
    await body({ ...stage, open });
    assert.deepEqual(await stage.tab.run(() => blocked), []);
  });
}

async function confineAndLoad(file) {
  globalThis.blocked = [];
  addEventListener('securitypolicyviolation', ({ blockedURI }) => blocked.push(blockedURI));
  const policy = { httpEquiv: 'Content-Security-Policy', content: "default-src 'self' 'unsafe-eval' data:" };
  document.head.append(Object.assign(document.createElement('meta'), policy));
  for (const name of ['api', 'render', file]) Object.assign(globalThis, await load(`/recipes/${name}.js`));
}
