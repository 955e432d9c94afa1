// Compiles a module's wasm to JavaScript, for where WebAssembly is blocked or missing.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { capture, run } from '../shell.js';
import { withScratchFolder } from './files.js';
import { bind, MINIFY_NAMES, rewrite, withShortNames } from './glue.js';

const FEATURES = ['bulk-memory', 'nontrapping-float-to-int', 'sign-ext'].map((feature) => `--enable-${feature}`);

/** Saves time while working on something else. The package then needs WebAssembly. */
export const skipsJavaScript = Boolean(process.env.RESILIENT_FETCH_SKIP_JS_BUILD);
const SKIPPED = `export function start() {
  throw new Error('This copy of resilient-fetch was built with RESILIENT_FETCH_SKIP_JS_BUILD');
}
`;

/** Gives the files' contents, by the endings of their names. */
export function asJavaScript(module, compiled) {
  return {
    '-js.js': skipsJavaScript ? SKIPPED : withScratchFolder((scratch) => translate(module, compiled, scratch)),
    '-js.d.ts': `import type { JavaScriptBuild } from '../load.js';
import type { link } from './${module}.js';
export const start: JavaScriptBuild<typeof link>['start'];
`,
  };
}

function translate(module, compiled, scratch) {
  const [plain, code, minified] = ['plain.wasm', 'code.js', 'minified.js'].map((name) => join(scratch, name));
  writeFileSync(plain, withoutNewerFeatures(readFileSync(compiled)));
  const { wasm, glue } = bind(module, plain, scratch);
  const names = capture('wasm-opt', [wasm, MINIFY_NAMES, ...FEATURES, '-o', wasm]);
  run('wasm2js', [wasm, '-Oz', '--emscripten', ...FEATURES, '-o', code]);
  writeFileSync(
    code,
    `${withShortNames(withReservedSlots(followingMemory(glue)), names).replace('export ', '')}
${readFileSync(code, 'utf8')}
export function start(guard) {
  const linked = link(guard);
  return linked.start({ exports: instantiate(linked.imports) });
}`,
  );
  run('esbuild', [code, '--minify', '--format=esm', '--target=es2022', '--log-level=error', `--outfile=${minified}`]);
  return readFileSync(minified);
}

/**
 * wasm2js knows no references or multiple results. Only wasm-bindgen adds them, and not if the module's list of
 * features rules them out, so one run of Cargo serves both builds.
 */
function withoutNewerFeatures(bytes) {
  const list = bytes.lastIndexOf('target_features');
  // Each name follows a sign and its length.
  for (const feature of ['reference-types', 'multivalue']) bytes.write('-', bytes.indexOf(feature, list) - 2);
  return bytes;
}

/** Code compiled for references asks how many slots hold constants. Here those are what the glue's heap starts with. */
function withReservedSlots(glue) {
  const counted = rewrite(glue, /^let heap_next = heap\.length;/m, '$& const reserved = heap_next;');
  const answered = rewrite(counted, /const import0 = \{/, '$& __wbindgen_externref_statics_end: () => reserved,');
  return rewrite(answered, /^.*\bimport1\b.*\n/gm, '');
}

/** The glue learns that memory has grown from its old buffer being detached, which only real wasm does. */
function followingMemory(glue) {
  const freshness = /if \((cached\w+Memory0) === null \|\| .*\) \{/g;
  return rewrite(glue, freshness, 'if ($1 === null || $1.buffer !== wasm.memory.buffer) {');
}
