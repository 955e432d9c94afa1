// `node bench/chart.js` draws docs/images/faults.svg from the tables in docs/benchmarks.md.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lexer } from 'marked';
import { root } from '../scripts/shell.js';
import { OURS } from './clients.js';
import { FAULTS } from './parts.js';

const PANELS = [
  ['outage', 'requests', 'Requests sent into an outage', 'fewer is better'],
  ['tail', 'p99', 'p99 with a slow tail, in ms', 'lower is better'],
  ['flaky', 'answered', '% answered when 30% of requests fail', 'higher is better'],
  ['overload', 'load', 'Requests per call when 80% fail', 'fewer is better'],
  ['pushback', 'inPause', 'Requests sent despite Retry-After', 'fewer is better'],
  ['neighbour', 'p50', 'p50 beside a hung endpoint, in ms', 'lower is better'],
];
const [WIDTH, HEIGHT, MARGIN, ROW, LABEL, BAR] = [420, 176, 20, 22, 112, 230];

const blocks = lexer(readFileSync(join(root, 'docs/benchmarks.md'), 'utf8'));

function figures(part, column) {
  const { title, columns } = FAULTS[part];
  const section = blocks.findIndex(({ type, text }) => type === 'heading' && text === title);
  const { header, rows } = blocks.slice(section).find(({ type }) => type === 'table');
  const place = header.findIndex(({ text }) => text === columns[column]);
  return rows.map((cells) => ({ client: cells[0].text, text: cells[place].text, value: Number(cells[place].text) }));
}

function bar({ client, text, value }, index, longest) {
  const length = Number.isNaN(value) ? BAR : Math.max(1, Math.round((BAR * value) / longest));
  const [colour, weight] = client === OURS ? ['#0969da', 600] : ['#afb8c1', 400];
  return `<g transform="translate(${LABEL} ${42 + index * ROW})" font-weight="${weight}">
<text x="-8" y="12" text-anchor="end">${client}</text>
<rect width="${length}" height="16" rx="2" fill="${colour}"/><text x="${length + 6}" y="12">${text}</text></g>`;
}

function panel([part, column, title, better], index) {
  const rows = figures(part, column);
  const longest = Math.max(...rows.map(({ value }) => value || 0));
  return `<g transform="translate(${MARGIN + (index % 2) * WIDTH} ${MARGIN + Math.floor(index / 2) * HEIGHT})">
<text y="14" font-size="15" font-weight="600">${title}</text><text y="31" fill="#59636e">${better}</text>
${rows.map((row, place) => bar(row, place, longest)).join('\n')}</g>`;
}

const size = [2 * WIDTH + MARGIN, Math.ceil(PANELS.length / 2) * HEIGHT + MARGIN];
writeFileSync(
  join(root, 'docs/images/faults.svg'),
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${size.join(' ')}" font-family="system-ui, sans-serif" font-size="12" fill="#1f2328">
<title>resilient-fetch beside four other clients, under six kinds of fault</title>
<rect width="100%" height="100%" rx="8" fill="#fff"/>
${PANELS.map(panel).join('\n')}
</svg>
`,
);
