import { createPanel } from '/dist/devtools.js';
import { connectSwitches, readServers } from './backstage.js';
import { connectPlain } from './plain.js';
import { every } from './repeat.js';
import { connectResilient } from './resilient.js';
import { keepScore, mountCosts } from './score.js';
import { element } from './widgets/cell.js';
import { mountNotes } from './widgets/notes.js';
import { mountPayment } from './widgets/payment.js';
import { mountReads } from './widgets/reads.js';

const servers = await readServers();
connectSwitches(servers.fault);

const sides = {
  plain: connectPlain(servers.plain.origin),
  resilient: connectResilient(servers.resilient.origin),
};
document.getElementById('inside').append(createPanel(sides.resilient.api, sides.resilient.outbox));

// The same widgets run on both sides.
const auditors = Object.entries(sides).flatMap(([name, connection]) => {
  const side = { ...connection, name, json: keepScore(name, connection.json) };
  mountReads(side);
  return [mountCosts(side), mountPayment(side), mountNotes(side)].map((showBooks) => (books) => showBooks(books[name]));
});

every(500, async () => {
  const books = await readServers().catch(() => undefined);
  document.getElementById('stopped').hidden = books !== undefined;
  if (books) await Promise.all(auditors.map((audit) => audit(books)));
});

// The split leaves comments at the odd places.
const source = (await (await fetch('resilient.js')).text()).split(/(\/\/ .*|\/\*\*.*)/);
document
  .getElementById('configuration')
  .append(...source.map((part, index) => (index % 2 ? element('i', '', part) : part)));
