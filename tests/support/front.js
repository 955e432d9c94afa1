import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import * as http from 'node:http';
import * as http2 from 'node:http2';
import * as https from 'node:https';
import { pipeline } from 'node:stream';

const LISTENERS = {
  http: (handle) => http.createServer(handle),
  https: (handle) => https.createServer(selfSigned(), handle),
  h2: (handle) => http2.createSecureServer(selfSigned(), handle),
};

/**
 * Puts a reverse proxy before a fault server, to reach it by another protocol or name. Faults pass through.
 * Any origin may read its files, as a sandboxed frame must.
 */
export async function startFront(server, { protocol = 'http', hostname = '127.0.0.1' } = {}) {
  const sockets = new Set();
  const listener = LISTENERS[protocol]((request, response) => forward(server.origin, request, response));
  listener.on('connection', (socket) => sockets.add(socket)).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  return {
    origin: `${protocol === 'http' ? 'http' : 'https'}://${hostname}:${listener.address().port}`,
    close() {
      listener.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

function forward(origin, request, response) {
  const headers = endToEnd(request.headers);
  const upstream = http.request(origin + request.url, { method: request.method, headers, agent: false }, (answer) => {
    response.writeHead(answer.statusCode, { 'access-control-allow-origin': '*', ...endToEnd(answer.headers) });
    pipeline(answer, response, () => {});
  });
  upstream.on('error', (error) => response.destroy(error));
  response.on('close', () => upstream.destroy());
  request.pipe(upstream);
}

const endToEnd = (headers) =>
  Object.fromEntries(
    Object.entries(headers).filter(([name]) => !/^(:.*|host|connection|keep-alive|transfer-encoding)$/.test(name)),
  );

function selfSigned() {
  const command = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=127.0.0.1';
  const pem = execFileSync('openssl', command.split(' '), { stdio: 'pipe' });
  return { key: pem, cert: pem };
}
