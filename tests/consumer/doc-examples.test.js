import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { temporaryFolder } from '../../scripts/shell.js';
import { checkout, fromTestScript, lend, outcomeOf, tool } from './app.js';

// The recipes are run by their own tests.
const PAGES = ['README.md', ...readdirSync(join(checkout, 'docs')).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith('.md') && page !== 'docs/recipes.md',
);
const NAMES = 'doc-names.d.ts';
const OPTIONS = {
  ts: { strict: true },
  js: { strict: false, checkJs: true },
};

/** Each example is a file of its own, with its lines numbered as in its page. */
function examplesOf(page, markdown) {
  return [...markdown.matchAll(/^ *```(js|ts|javascript|typescript)\b.*\n([\s\S]*?)^ *```/gm)].map((match, index) => {
    const [, language, code] = match;
    const padding = '\n'.repeat(markdown.slice(0, match.index).split('\n').length);
    return { file: `${page.replace('/', '-')}-${index}.${language[0]}s`, code: padding + code };
  });
}

async function typeErrors(examples, language) {
  const app = temporaryFolder();
  mkdirSync(join(app, 'node_modules'));
  symlinkSync(fromTestScript('RESILIENT_FETCH_PACKAGE'), join(app, 'node_modules/resilient-fetch'));
  lend(app, '@opentelemetry');
  copyFileSync(join(import.meta.dirname, 'fixtures', NAMES), join(app, NAMES));
  const own = examples.filter(({ file }) => file.endsWith(language));
  for (const { file, code } of own) writeFileSync(join(app, file), code);
  const compilerOptions = {
    ...OPTIONS[language],
    target: 'es2022',
    module: 'preserve',
    moduleDetection: 'force',
    preserveSymlinks: true,
    types: [],
    noEmit: true,
  };
  writeFileSync(join(app, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  const { stdout } = await outcomeOf(tool('tsc'), [], { cwd: app });
  return stdout.split('\n').filter(Boolean);
}

const examples = PAGES.flatMap((page) => examplesOf(page, readFileSync(join(checkout, page), 'utf8')));

for (const language of Object.keys(OPTIONS)) {
  test(`the ${language} examples in the docs pass the type checker, and a wrong one would not`, async () => {
    const wrong = examplesOf('wrong', `\`\`\`${language}\ncreateClient({ baseURL: '/' });\n\`\`\``);
    const errors = await typeErrors([...examples, ...wrong], language);
    assert.deepEqual(
      errors.filter((error) => !error.startsWith('wrong-0')),
      [],
    );
    assert.match(errors.join(), /\(2,\d+\).*baseURL/);
  });
}
