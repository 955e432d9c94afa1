// Arguments for `fetch`, as functions because a body can be used only once. `other` is a second origin.
const post = (body, init) => ['/echo', { method: 'POST', body, ...init }];
const get = (init) => ['/echo', init];
const bytes = () => Uint8Array.from({ length: 256 }, (_, byte) => byte);

function form() {
  const data = new FormData();
  data.append('name', 'Zoë\n"x"');
  data.append('file', new File([bytes()], 'all bytes.bin', { type: 'application/x-test' }));
  return data;
}

function usedRequest() {
  const request = new Request(...post('used'));
  request.text();
  return request;
}

function lockedStream() {
  const stream = new Blob(['locked']).stream();
  stream.getReader();
  return stream;
}

const each = (values, make) => Object.fromEntries(values.map((value) => [value, (other) => make(value, other)]));

export const CASES = {
  bodies: {
    none: () => post(undefined),
    null: () => post(null),
    empty: () => post(''),
    text: () => post('Zoë ☃ \ud800'),
    number: () => post(42),
    object: () => post({ a: 1 }),
    buffer: () => post(bytes().buffer),
    'part of a buffer': () => post(bytes().subarray(10, 20)),
    'wide array': () => post(new Uint16Array([1, 513])),
    view: () => post(new DataView(bytes().buffer, 4, 8)),
    blob: () => post(new Blob([bytes()])),
    'typed blob': () => post(new Blob(['a,b'], { type: 'text/csv' })),
    file: () => post(new File(['x'], 'x.txt', { type: 'text/plain' })),
    params: () => post(new URLSearchParams({ q: 'a b&c' })),
    form: () => post(form()),
    'repeatable form': () => post(form(), { method: 'PUT' }),
    'repeatable params': () => post(new URLSearchParams({ q: 'é' }), { method: 'PUT' }),
    'repeatable buffer': () => post(bytes(), { method: 'PUT' }),
    'own content type': () =>
      post(new URLSearchParams('a=1'), { method: 'PUT', headers: { 'Content-Type': 'text/x' } }),
    keepalive: () => post('bye', { keepalive: true }),
    'keepalive form': () => post(form(), { method: 'PUT', keepalive: true }),
  },
  headers: {
    record: () => get({ headers: { 'X-One': '1', accept: 'text/csv' } }),
    pairs: () =>
      get({
        headers: [
          ['x-one', '1'],
          ['X-One', '2'],
        ],
      }),
    Headers: () => get({ headers: new Headers({ 'x-one': '1' }) }),
    Map: () => get({ headers: new Map([['x-one', '1']]) }),
    iterator: () => get({ headers: [['x-one', '1']].values() }),
    'iterator beside an option': () => get({ headers: [['x-one', '1']].values(), credentials: 'include' }),
    'values that are not text': () => get({ headers: { 'x-number': 1, 'x-undefined': undefined, 'x-empty': '' } }),
    'padded and Latin-1': () => get({ headers: { 'x-one': '  é ' } }),
    forbidden: () => get({ headers: { cookie: 'a=1', host: 'elsewhere' } }),
  },
  methods: each(['GET', 'get', 'HEAD', 'post', 'PUT', 'delete', 'PATCH', 'OPTIONS', 'PROPFIND'], (method) =>
    get({ method }),
  ),
  inputs: {
    URL: () => [new URL('/echo?a=1', location)],
    relative: () => ['../echo'],
    'query and fragment': () => ['/echo?q=é ü&a[]=%zz#part'],
    'dot segments': () => ['/a/../echo'],
    padded: () => ['  /echo\n'],
    stringable: () => [{ toString: () => '/echo' }],
    data: () => ['data:text/plain,hello'],
    'null init': () => ['/echo', null],
    'inherited init': () => [
      '/echo',
      Object.create({ method: 'POST', body: 'inherited', referrerPolicy: 'no-referrer' }),
    ],
    'Request as init': () => ['/echo', new Request('/other', { method: 'DELETE', headers: { 'x-one': '1' } })],
    'undefined fields': () => get({ method: undefined, headers: undefined, signal: undefined, cache: undefined }),
  },
  requests: {
    plain: () => [new Request('/echo')],
    body: () => [new Request(...post('text', { headers: { 'x-one': '1' } }))],
    'repeatable form': () => [new Request(...post(form(), { method: 'PUT' }))],
    overridden: () => [
      new Request(...post('old', { headers: { 'x-old': '1' } })),
      { method: 'PUT', body: 'new', headers: { 'x-new': '1' } },
    ],
    'no referrer': () => [new Request('/echo', { referrerPolicy: 'no-referrer' })],
    'empty referrer': () => [new Request('/echo', { referrer: '' })],
    'own referrer': () => [new Request('/echo', { referrer: '/from-here' })],
    'no cookies': () => [new Request('/echo', { credentials: 'omit' })],
    'no cache': () => [new Request('/echo', { cache: 'no-store' })],
    'manual redirect': () => [new Request('/redirect/302', { redirect: 'manual' })],
  },
  options: {
    ...each(['no-store', 'reload', 'no-cache'], (cache) => get({ cache })),
    ...each(['omit', 'include'], (credentials) => get({ credentials })),
    ...each(['no-referrer', 'origin'], (referrerPolicy) => get({ referrerPolicy })),
    integrity: () => get({ integrity: 'sha256-QGLtr3UPuAdOfoPgyQKMlOMkaKi28WFHdDKO8EUVD5M=' }),
    priority: () => get({ priority: 'low' }),
  },
  redirects: {
    ...each([301, 302, 303, 307, 308], (status) => [`/redirect/${status}`, { method: 'POST', body: 'moved' }]),
    ...each(['follow', 'manual'], (redirect) => ['/redirect/302', { redirect }]),
    error: () => ['/redirect/302', { method: 'POST', redirect: 'error' }],
  },
  answers: {
    ...each([201, 204, 205, 206, 304, 400, 401, 404, 418], (status) => [`/status/${status}`]),
    'failed write': () => ['/status/500', { method: 'POST' }],
    ...each(['/gzip', '/binary', '/marked-json', '/fields'], (path) => [path]),
  },
  'other origins': {
    simple: (other) => [`${other}/simple`],
    'simple form': (other) => [`${other}/simple`, { method: 'POST', body: form() }],
    'simple Request': (other) => [new Request(`${other}/simple`, { method: 'POST', body: 'text' })],
    preflighted: (other) => [`${other}/echo`, { method: 'PUT', body: 'text', credentials: 'include' }],
    'refused preflight': (other) => [`${other}/simple`, { method: 'POST', headers: { 'x-one': '1' } }],
    opaque: (other) => [`${other}/binary`, { mode: 'no-cors' }],
    'opaque write': (other) => [`${other}/binary`, { mode: 'no-cors', method: 'POST', body: 'text' }],
  },
  'bad arguments': {
    nothing: () => [],
    URL: () => ['http://'],
    'credentials in the URL': () => [`http://a:b@${location.host}/echo`],
    'GET with a body': () => get({ body: 'text' }),
    ...each(['TRACE', 'not a method'], (method) => get({ method })),
    'header name': () => get({ headers: { 'a b': '1' } }),
    'header value': () => get({ headers: { a: 'one\ntwo' } }),
    'header beyond Latin-1': () => get({ headers: { a: '☃' } }),
    'header pair': () => get({ headers: [['a']] }),
    ...each(['mode', 'cache', 'credentials', 'redirect', 'referrerPolicy'], (field) => get({ [field]: 'wrong' })),
    'no-cors PUT': () => get({ mode: 'no-cors', method: 'PUT' }),
    'only-if-cached': () => get({ cache: 'only-if-cached' }),
    init: () => ['/echo', 5],
    'used Request': () => [usedRequest()],
    'locked stream': () => post(lockedStream(), { duplex: 'half' }),
    'throwing getter': () =>
      get({
        get method() {
          throw new RangeError('From a getter');
        },
      }),
  },
};
