import { CrashGuard } from './crash-guard.js';
import { decodeWasm } from './decode.js';

/** A module's glue, as scripts/build/glue.js writes it. */
export type Link<Exports = object> = (guard: CrashGuard) => {
  imports: WebAssembly.Imports;
  start: (instance: WebAssembly.Instance) => Exports & { guard: CrashGuard };
};

/** What a module gives once it runs. */
export type Started<Glue extends Link> = ReturnType<ReturnType<Glue>['start']>;

/** The same Rust compiled to JavaScript, with glue of its own. */
export interface JavaScriptBuild<Glue extends Link> {
  start: (guard: CrashGuard) => Started<Glue>;
}

/** Gives a module at once if it can. After a failure, the next use tries again. */
export type Loader<Module> = () => Module | Promise<Module>;

/** Not `instanceof`: Zone.js replaces `Promise`. */
export function isPending<Module extends object>(module: Module | Promise<Module>): module is Promise<Module> {
  return 'then' in module;
}

export function once<Module>(start: () => Module): () => Module {
  let module: Module | undefined;
  return (): Module => {
    module ??= start();
    return module;
  };
}

/** With the wasm inlined, there is nothing to await, and nothing for a bundler to find. */
export function startInlined<Glue extends Link>(link: Glue, inlined: string): Started<Glue> {
  const { imports, start }: ReturnType<Link> = link(new CrashGuard());
  return start(new WebAssembly.Instance(new WebAssembly.Module(decodeWasm(inlined)), imports)) as Started<Glue>;
}

export function startJavaScript<Glue extends Link>(build: JavaScriptBuild<Glue>): Started<Glue> {
  return build.start(new CrashGuard());
}

/** Tries wasm only once, since each try may send a report of a CSP violation. */
export function withFallback<Glue extends Link>(
  startWasm: Loader<Started<Glue>>,
  importJavaScript: () => Promise<JavaScriptBuild<Glue>>,
): Loader<Started<Glue>> {
  type Module = Started<Glue>;
  let module: Module | Promise<Module> | undefined;
  let hasTriedWasm: boolean = false;

  async function fallBack(): Promise<Module> {
    return startJavaScript(await importJavaScript());
  }
  function start(): Module | Promise<Module> {
    if (hasTriedWasm) return fallBack();
    hasTriedWasm = true;
    try {
      const wasm: Module | Promise<Module> = startWasm();
      return isPending(wasm) ? wasm.catch(fallBack) : wasm;
    } catch {
      return fallBack();
    }
  }
  function remember(started?: Module): void {
    module = started;
  }
  return (): Module | Promise<Module> => {
    if (module) return module;
    module = start();
    if (isPending(module)) module.then(remember, (): void => remember());
    return module;
  };
}
