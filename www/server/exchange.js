import { setTimeout as sleep } from 'node:timers/promises';
import { answerPreflight, corsHeaders, isPreflight } from './cors.js';
import { reply } from './reply.js';

/** The life of one API request: log it, read it, do the work, answer, with the step's faults on the way. */
export async function exchange({ request, response, url, route, api, log }) {
  const entry = {
    time: Date.now(),
    method: request.method,
    origin: url.origin,
    path: url.pathname,
    search: url.search,
    headers: request.headers,
    body: undefined,
    status: undefined,
    open: true,
    hungUp: false,
  };
  log.push(entry);
  let cutByServer = false;
  response.on('close', () => {
    entry.open = false;
    entry.hungUp = !response.writableFinished && !cutByServer;
  });
  function cut(how) {
    cutByServer = true;
    request.socket[how]();
  }

  if (isPreflight(request)) return answerPreflight(request, response, route?.cors);
  const step = route?.nextStep(entry) ?? {};
  entry.body = await readBody(request, step.readRate);
  if (step.reset === 'before') return cut('resetAndDestroy');
  const answer = await decide(step, entry, api, route);
  if (step.reset) return cut('resetAndDestroy');
  if (response.destroyed) return;

  entry.status = answer.status;
  const headers = { ...answer.headers, ...step.headers };
  await reply(response, { ...answer, headers: { ...corsHeaders(request, route?.cors, headers), ...headers } }, step);
  if (step.cut) cut('end');
}

async function readBody(request, bytesPerSecond) {
  const startedAt = Date.now();
  const chunks = [];
  let size = 0;
  for await (const chunk of request) {
    chunks.push(chunk);
    size += chunk.length;
    const ahead = bytesPerSecond ? startedAt + (size / bytesPerSecond) * 1000 - Date.now() : 0;
    if (ahead > 0) await sleep(ahead);
  }
  return Buffer.concat(chunks);
}

async function decide(step, entry, api, route) {
  const work = () => takeTime(step);
  const scripted = scriptedAnswer(step);
  if (scripted && !step.commit) {
    await work();
    return scripted;
  }
  const real = await api.answer(entry, work);
  return (
    scripted ?? real ?? (route ? { status: 200, json: { ok: true } } : { status: 404, json: { error: 'Not found' } })
  );
}

async function takeTime({ delay, hold, hang }) {
  if (delay) await sleep(delay, undefined, { ref: false });
  await (hang ? new Promise(() => {}) : hold);
}

function scriptedAnswer({ status, json, body, redirect }) {
  if (redirect) return { status: status ?? 302, headers: { location: redirect }, body: '' };
  if (json !== undefined || body !== undefined) return { status: status ?? 200, json, body };
  return status === undefined ? undefined : { status, json: { status } };
}
