import { readFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import type { Client, ClientConfig } from 'resilient-fetch';
import { messageOf } from './message.js';

type Subject = ClientConfig | Client;

const UNREADABLE: Record<string, string> = { ENOENT: 'there is no such file', EISDIR: 'this is a folder, not a file' };

/** Reads what is to be reviewed. The review itself checks that it is a configuration. */
export async function loadSubject(file: string, exportName: string | undefined): Promise<Subject> {
  const bytes: Uint8Array = await readFile(file).catch((error: NodeJS.ErrnoException): never => {
    throw new Error(UNREADABLE[error.code ?? ''] ?? error.message);
  });
  if (/\.[cm]?[jt]s$/i.test(file)) return chooseExport(await importModule(file), exportName);
  if (exportName !== undefined) throw new Error('--export is for modules, and this file is read as JSON');
  return parseJson(bytes);
}

function parseJson(bytes: Uint8Array): Subject {
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Error('it is not UTF-8 text; save it as UTF-8');
  }
  try {
    return JSON.parse(text);
  } catch (error: unknown) {
    // The parser quotes the text around the mistake, which may hold a key, and in Node 20 gives no line.
    const cause: string = messageOf(error)
      .replace(/, (\.\.\.)?".*/s, '')
      .replace(
        /position (\d+).*/,
        (_: string, at: string): string => `line ${text.slice(0, Number(at)).split('\n').length}`,
      );
    throw new Error(`it is not valid JSON: ${cause}. For comments, trailing commas or functions, use a .js module`);
  }
}

async function importModule(file: string): Promise<Record<string, Subject>> {
  // A module that makes its client needs a page for a relative `baseUrl`. See STAND_IN_PAGE in src/review/mod.rs.
  Object.assign(globalThis, { location: new URL('https://page.invalid/') });
  try {
    return await import(pathToFileURL(file).href);
  } catch (error: unknown) {
    throw new Error(
      `loading it in Node, with no bundler, failed: ${error instanceof SyntaxError ? String(error) : messageOf(error)}`,
    );
  }
}

function chooseExport(exports: Record<string, Subject>, wanted: string | undefined): Subject {
  const names: string[] = Object.keys(exports);
  const name: string = wanted ?? (names.length === 1 ? String(names[0]) : 'default');
  const subject: Subject | undefined = exports[name];
  // A CommonJS file that exports nothing has an empty object as its default, and that would pass for a configuration.
  const isBlank: boolean = subject?.constructor === Object && Object.keys(subject).length === 0;
  if (names.length === 0 || isBlank) throw new Error('it exports no configuration and no client');
  if (subject === undefined) throw new Error(`it has no export "${name}"; pick one with --export: ${names.join(', ')}`);
  return subject;
}
