import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';

const TYPES = {
  '.css': 'text/css; charset=utf-8',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.json': 'application/json',
  '.mjs': 'text/javascript; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

/** `path` comes from a parsed URL and is never decoded, so it holds no `..` that could leave the mount. */
export async function serveFile(response, path, mounts) {
  const [prefix, root] = Object.entries(mounts).find(([candidate]) => path.startsWith(candidate));
  const file = join(root, path.slice(prefix.length), path.endsWith('/') ? 'index.html' : '');
  try {
    const content = await readFile(file);
    const type = TYPES[extname(file)] ?? 'application/octet-stream';
    response.writeHead(200, { 'content-type': type, 'cache-control': 'no-cache' }).end(content);
  } catch (error) {
    if (!['ENOENT', 'EISDIR', 'ENOTDIR'].includes(error.code)) throw error;
    response.writeHead(404, { 'content-type': 'text/plain' }).end('Not found');
  }
}
