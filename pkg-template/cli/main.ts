#!/usr/bin/env node
import { Console } from 'node:console';
// By the package's name, so that its wasm is not bundled a second time.
import { type Gap, type Review, review } from 'resilient-fetch/review';
import { type Command, HELP, readCommand, SEVERITIES } from './command.js';
import { messageOf } from './message.js';
import { loadSubject } from './subject.js';

// What a configuration module logs must not end up in the report.
globalThis.console = new Console(process.stderr);

try {
  const command: Command | undefined = readCommand(process.argv.slice(2));
  await (command ? report(command) : write(process.stdout, HELP));
} catch (error: unknown) {
  await write(process.stderr, `resilient-fetch: ${messageOf(error)}\n`);
  process.exitCode = 2;
}
// The module may have left timers or sockets open.
process.exit();

async function report({ file, exportName, options, asJson, failOn }: Command): Promise<void> {
  let result: Review;
  try {
    result = review(await loadSubject(file, exportName), options);
  } catch (error: unknown) {
    const message: string = messageOf(error);
    throw new Error(
      message.startsWith('options.') ? message.replace(/^options\.(\w+)\S*/, '--$1') : `${file}: ${message}`,
    );
  }
  await write(process.stdout, asJson ? `${JSON.stringify(result, null, 2)}\n` : result.markdown);
  if (!failOn) return;
  const isFailing = (gap: Gap): boolean => SEVERITIES.indexOf(gap.severity) <= SEVERITIES.indexOf(failOn);
  const count: number = result.gaps.filter(isFailing).length;
  if (count === 0) return;
  await write(process.stderr, `resilient-fetch: ${count} ${count === 1 ? 'gap' : 'gaps'} at or above ${failOn}\n`);
  process.exitCode = 1;
}

/** Also resolves if the reader has gone, as `head` does once it has its lines. */
function write(stream: NodeJS.WriteStream, text: string): Promise<unknown> {
  return new Promise((resolve: (error?: unknown) => void): unknown => stream.on('error', resolve).write(text, resolve));
}
