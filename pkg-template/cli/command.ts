import { parseArgs } from 'node:util';
import type { Duration } from 'resilient-fetch';
import type { ReviewOptions, Severity } from 'resilient-fetch/review';

export const SEVERITIES: readonly Severity[] = ['high', 'medium', 'low'];

export const HELP: string = `Usage: resilient-fetch review <config.js|config.json> [options]

Prints how each call is protected, the gaps by severity, and what a hang would do.
A JSON file holds a client's configuration. A module exports a configuration or a client, and is run.

Options:
  --fail-on <severity>  Exit with 1 if there is a gap this severe or worse: ${SEVERITIES.join(', ')}
  --budget <duration>   The longest that a caller can wait, such as 5s or 800ms
  --ignore <checks>     Leave out the gaps of these checks, separated by commas
  --export <name>       The export to review. Default: the default export, or the only one
  --name <text>         The name in the heading
  --json                Print data in place of Markdown
  -h, --help            Show this text

The exit code is 2 if the arguments or the file are wrong.
`;

export interface Command {
  file: string;
  exportName: string | undefined;
  options: ReviewOptions;
  asJson: boolean;
  failOn: Severity | undefined;
}

interface Flags {
  'fail-on'?: string;
  budget?: string;
  ignore?: string[];
  export?: string;
  name?: string;
  json?: boolean;
  help?: boolean;
}

/** Gives `undefined` if help was asked for. */
export function readCommand(args: string[]): Command | undefined {
  const { values: flags, positionals }: { values: Flags; positionals: string[] } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      'fail-on': { type: 'string' },
      budget: { type: 'string' },
      ignore: { type: 'string', multiple: true },
      export: { type: 'string' },
      name: { type: 'string' },
      json: { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (flags.help) return undefined;
  const [verb, file, ...rest]: string[] = positionals;
  if (verb !== 'review') throw new Error('the only command is "review", as in: resilient-fetch review config.js');
  if (file === undefined || rest.length > 0) throw new Error('review takes one file; see --help');
  const failOn: Severity | undefined = SEVERITIES.find(
    (name: Severity): boolean => name === flags['fail-on']?.toLowerCase(),
  );
  if (flags['fail-on'] !== undefined && !failOn) throw new Error(`--fail-on must be one of: ${SEVERITIES.join(', ')}`);
  const options: ReviewOptions = {
    name: flags.name,
    budget: /^\d+$/.test(flags.budget ?? '') ? Number(flags.budget) : (flags.budget as Duration | undefined),
    ignore: flags.ignore?.flatMap((names: string): string[] => names.split(',')),
  };
  return { file, exportName: flags.export, options, asJson: flags.json === true, failOn };
}
