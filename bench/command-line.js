import { ScriptError } from '../scripts/shell.js';
import { engineName } from '../tests/support/engines.js';
import { FAULTS, PARTS } from './parts.js';

const ALL_CLIENTS = [...new Set(Object.values(PARTS).flatMap(({ clients }) => clients))];
const MAY_BE_ZERO = ['failing', 'hung', 'latency', 'rules', 'seed', 'slow'];

export const flags = (parameters) =>
  Object.entries(parameters)
    .map(([name, value]) => `--${name}=${value}`)
    .join(' ');

export const usage = [
  '[BROWSER=firefox] npm run bench -- [PART...] [--PARAMETER=NUMBER...] [--clients=NAME,...]\n',
  ...Object.entries(PARTS).map(([name, { parameters }]) => `  ${name.padEnd(11)} ${flags(parameters)}`),
  `  faults      ${Object.keys(FAULTS).join(', ')}`,
  `\nClients: ${ALL_CLIENTS.join(', ')}`,
].join('\n');

/** The parts to run, each with the clients and parameters that the arguments give it. */
export function chooseParts(args) {
  const names = args
    .filter((arg) => !arg.startsWith('-'))
    .flatMap((name) => (name === 'faults' ? Object.keys(FAULTS) : name));
  const options = args.filter((arg) => arg.startsWith('-')).map((arg) => arg.replace(/^-+/, '').split('='));
  const { clients: clientList = ALL_CLIENTS.join(), ...overrides } = Object.fromEntries(options);
  const wanted = clientList.split(',');
  for (const client of wanted) if (!ALL_CLIENTS.includes(client)) refuse(`There is no client "${client}".`);

  const parts = (names.length > 0 ? names : Object.keys(PARTS)).map((name) => {
    if (!Object.hasOwn(PARTS, name)) refuse(`There is no part "${name}".`);
    const { clients, baseline, parameters } = PARTS[name];
    const chosen = clients.filter((client) => client === baseline || wanted.includes(client));
    return { ...PARTS[name], name, clients: chosen, parameters: { ...parameters } };
  });
  for (const [name, text] of Object.entries(overrides)) override(parts, name, text);
  return parts.filter(
    ({ clients, chromiumOnly }) => clients.length > 0 && (engineName === 'chromium' || !chromiumOnly),
  );
}

function override(parts, name, text) {
  const takers = parts.filter(({ parameters }) => Object.hasOwn(parameters, name));
  if (takers.length === 0) refuse(`None of the chosen parts has a parameter --${name}.`);
  if (!/^\d+(\.\d+)?$/.test(text)) refuse(`--${name} needs a number, as in --${name}=${takers[0].parameters[name]}.`);
  if (Number(text) === 0 && !MAY_BE_ZERO.includes(name)) refuse(`--${name} must be above 0.`);
  for (const { parameters } of takers) parameters[name] = Number(text);
}

function refuse(problem) {
  throw new ScriptError(`${problem}\n\n${usage}`);
}
