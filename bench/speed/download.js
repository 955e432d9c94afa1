import { OURS } from '../clients.js';
import { median, medianRatio } from '../statistics.js';

const PATH = '/api/download';

export const download = {
  title: 'A streamed download',
  clients: [OURS, 'fetch'],
  baseline: 'fetch',
  chromiumOnly: true,
  parameters: { megabytes: 100, rounds: 15 },
  columns: { time: 'Time (ms)', ratio: 'Against fetch', kept: 'Kept afterwards (MB)' },
  async measure({ stage, clients, parameters }) {
    const { server, tabs } = await stage.openSite();
    server.route(PATH, { body: Buffer.alloc(parameters.megabytes * 1e6), headers: { 'cache-control': 'no-store' } });
    const { times, kept } = await tabs[0].run(timeDownloads, clients, PATH, parameters);
    return times.map((rounds, index) => ({
      time: median(rounds),
      ratio: medianRatio(rounds, times[clients.indexOf('fetch')]),
      kept: kept[index] / 1e6,
    }));
  },
  targets: (ours) => [
    { text: 'A download against plain fetch', value: ours.ratio, atMost: 1.05 },
    { text: 'MB kept after a download', value: ours.kept, atMost: 1 },
  ],
};

async function timeDownloads(clients, path, { megabytes, rounds }) {
  const { createAll, timeInTurns } = await import('/page/rounds.js');
  const downloads = (await createAll(clients, { name: crypto.randomUUID() })).map((instance) => async () => {
    const response = await instance.response(path);
    let size = 0;
    for await (const chunk of response.body) size += chunk.length;
    if (size !== megabytes * 1e6) throw new Error(`A download had ${size} bytes`);
    return response;
  });
  // This figure takes in the buffers that the heap refers to.
  const heap = async () => {
    await gc({ type: 'major', execution: 'async', flavor: 'last-resort' });
    return performance.memory.usedJSHeapSize;
  };
  const times = await timeInTurns(downloads, rounds);
  const kept = [];
  for (const run of downloads) {
    const before = await heap();
    globalThis.held = await run();
    kept.push(Math.max(0, (await heap()) - before));
  }
  return { times, kept };
}
