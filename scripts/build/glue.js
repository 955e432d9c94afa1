// Runs wasm-bindgen, and reshapes the JavaScript that it writes into the `Link` of pkg-template/load.ts.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run, ScriptError } from '../shell.js';

const BINDGEN_FLAGS = ['--target=web', '--omit-default-module-path', '--remove-producers-section'];

export const MINIFY_NAMES = '--minify-imports-and-exports-and-modules';

/** Gives the path of the bound wasm, its glue and the glue's types. */
export function bind(module, compiled, folder) {
  run('wasm-bindgen', [compiled, ...BINDGEN_FLAGS, '--out-name', module, '--out-dir', folder]);
  const [glue, types] = ['js', 'd.ts'].map((ending) => readFileSync(join(folder, `${module}.${ending}`), 'utf8'));
  const exported = glue.match(/(?<=^export (class|function) )\w+/gm);
  const wasm = join(folder, `${module}_bg.wasm`);
  run(process.execPath, [join(import.meta.dirname, 'trap-on-panic.js'), wasm]);
  return {
    wasm,
    glue: asLink(guarded(glue), exported),
    types: `import type { Link } from '../load.js';
${rewrite(types, /^export type InitInput.*/ms, '')}
export const link: Link<{ ${exported.map((name) => `${name}: typeof ${name}`).join('; ')} }>;
`,
  };
}

/** Each import and export has a hash in its name, which no compression can shorten, in both the wasm and its glue. */
export function withShortNames(glue, namesFromBinaryen) {
  const { imports, exports } = JSON.parse(namesFromBinaryen);
  const importNames = new Map(imports.map(([, long, short]) => [long, short]));
  const exportNames = new Map(exports);
  return glue
    .replace(/\b(__wb\w+): /g, (whole, name) => (importNames.has(name) ? `${importNames.get(name)}: ` : whole))
    .replace(/\bwasm\.(\w+)/g, (whole, name) => (exportNames.has(name) ? `wasm.${exportNames.get(name)}` : whole))
    .replace(/"\.\/\w+_bg\.js":/, 'a:');
}

/** As `replace`, but a new wasm-bindgen that writes something else stops the build. */
export function rewrite(glue, pattern, replacement) {
  if (glue.search(pattern) < 0) throw new ScriptError(`The output of wasm-bindgen no longer matches ${pattern}`);
  return glue.replace(pattern, replacement);
}

/** Sends every way into the Rust code, but for its allocator, through the `CrashGuard`. */
function guarded(glue) {
  const tidying = /\bwasm\.(\w+_(?:close|unsubscribe)|__wbg_\w+_free|__wbindgen_destroy_closure)\(/g;
  const methods = /\bwasm\.((?!__|wasm_bindgen__)\w+)\(/g;
  const entered = rewrite(glue.replace(tidying, 'guard.tell(wasm.$1, '), methods, 'guard.enter(wasm.$1, ');
  if (!glue.includes('CLOSURE_DTORS')) return entered;
  // A closure that was dropped has no address. To call it is the caller's mistake, and harms nothing.
  return rewrite(entered, /return f\(((?:state\.)?a), (.*)\);/g, 'return $1 ? guard.tell(f, $1, $2) : f($1, $2);');
}

/** Inside a function, the glue does nothing on import, and its own ways of loading can go. */
function asLink(glue, exported) {
  const body = rewrite(glue, /^async function __wbg_load\(.*/ms, '').replace(/^(export |\/\* @ts-self-types.*)/gm, '');
  return `export function link(guard) {
${body}
const start = (instance) => (__wbg_finalize_init(instance), { guard, ${exported.join(', ')} });
return { imports: __wbg_get_imports(), start };
}
`;
}
