import { main } from '../scripts/shell.js';
import { engineName } from '../tests/support/engines.js';
import { OURS } from './clients.js';
import { chooseParts, flags, usage } from './command-line.js';
import { describeMachine, watchForSaturation } from './machine.js';
import { table, targetTable } from './report.js';
import { openStage } from './stage.js';

await main(async (args) => {
  if (args.includes('--help')) return console.log(usage);
  const parts = chooseParts(args);
  const stage = await openStage(new Set(parts.flatMap(({ clients, untimed }) => (untimed ? [] : clients))));
  const targets = [];
  try {
    console.log(`${engineName} ${stage.version} on ${describeMachine()}.`);
    for (const part of parts) targets.push(...(await runPart(part, stage)));
  } finally {
    await stage.close();
  }
  if (targets.length > 0) console.log(`\n### Targets\n\n${targetTable(targets)}`);
});

async function runPart({ name, title, untimed, clients, parameters, columns, measure, targets }, stage) {
  console.log(`\n### ${title}\n\n\`${`npm run bench -- ${name} ${flags(parameters)}`.trim()}\`\n`);
  const saturation = watchForSaturation();
  const figures = await measure({ stage, clients, parameters });
  const warning = untimed ? undefined : saturation();
  await stage.closeSites();
  const rows = clients.map((client, index) => ({ client, ...figures[index] }));
  const cells = rows.map((row) => [row.client, ...Object.keys(columns).map((column) => row[column])]);
  console.log(table(['Client', ...Object.values(columns)], cells));
  if (warning) console.log(`\n${warning}`);

  const ours = rows.find(({ client }) => client === OURS);
  const peers = rows.filter((row) => row !== ours);
  return ours ? targets(ours, peers, parameters) : [];
}
