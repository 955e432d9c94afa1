import { json } from 'node:stream/consumers';

/** Lets a page script the routes. It takes only PUT, which another origin cannot send without a preflight. */
export async function control(request, response, routes) {
  if (request.method !== 'PUT') return response.writeHead(405, { allow: 'PUT' }).end();
  try {
    const { route, steps, options } = await json(request);
    routes.set(route, steps, options);
    response.writeHead(204).end();
  } catch (error) {
    response.writeHead(400, { 'content-type': 'text/plain; charset=utf-8' }).end(error.message);
  }
}
