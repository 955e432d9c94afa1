import { setTimeout as sleep } from 'node:timers/promises';

const NULL_BODY_STATUSES = [204, 205, 304];

/** Writes an answer whole, in part, byte by byte or for ever, as the step says. */
export async function reply(response, { status, headers, json, body }, { cut, stall, trickle, endless }) {
  if (NULL_BODY_STATUSES.includes(status)) return response.writeHead(status, headers).end();
  const bytes = Buffer.isBuffer(body) ? body : Buffer.from(body ?? JSON.stringify(json));
  response.setHeader('content-type', body === undefined ? 'application/json' : 'text/plain; charset=utf-8');
  // Browsers hold back the first kilobyte of a text body to guess its type.
  response.setHeader('x-content-type-options', 'nosniff');
  // WebKitGTK takes a short body for a whole one if the close was announced.
  if (cut) response.setHeader('connection', 'keep-alive');
  if (!endless) response.setHeader('content-length', bytes.length);
  response.writeHead(status, headers);

  if (cut || stall) return response.write(bytes.subarray(0, bytes.length >> 1));
  if (!trickle && !endless) return response.end(bytes);
  for (let sent = 0; !response.destroyed && (endless || sent < bytes.length); sent += 1) {
    if (sent > 0) await sleep(endless ?? trickle);
    response.write(endless ? bytes : bytes.subarray(sent, sent + 1));
  }
  response.end();
}
