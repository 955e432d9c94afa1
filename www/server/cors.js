export function isPreflight(request) {
  return request.method === 'OPTIONS' && 'access-control-request-method' in request.headers;
}

/** `cors: true` allows everything. `'simple'` allows the origin, but passes no preflight and exposes no header. */
export function corsHeaders(request, cors, answerHeaders) {
  const { origin } = request.headers;
  if (!cors || !origin) return {};
  const allowed = { 'access-control-allow-origin': origin, vary: 'origin' };
  if (cors === 'simple') return allowed;
  return {
    ...allowed,
    'access-control-allow-credentials': 'true',
    'access-control-expose-headers': ['date', ...Object.keys(answerHeaders)].join(', '),
  };
}

export function answerPreflight(request, response, cors) {
  if (cors !== true) return response.writeHead(403).end();
  response.writeHead(204, {
    ...corsHeaders(request, cors, {}),
    'access-control-allow-methods': request.headers['access-control-request-method'],
    'access-control-allow-headers': request.headers['access-control-request-headers'] ?? '',
    'access-control-max-age': '0',
  });
  response.end();
}
