import { createClient } from 'resilient-fetch';
import { createPanel } from 'resilient-fetch/devtools';
import { instrument } from 'resilient-fetch/otel';
import { review } from 'resilient-fetch/review';
import { chaos } from 'resilient-fetch/testing';
import { typeOf } from './exactly.js';

const faulty = chaos({
  '/stats': { status: 503, headers: { 'Retry-After': '1' }, times: 2 },
  'GET /search': [{ probability: 0.1, delay: '2s' }, { fail: 'cut' }],
});
const api = createClient({ fetch: faulty });
globalThis.fetch = chaos({}, api, { baseUrl: '/v1' });
typeOf(faulty.injected()).is<Record<string, number>>();
// @ts-expect-error
chaos({ '/stats': { fail: 'explode' } });
// @ts-expect-error
faulty.set({ '/stats': { stauts: 503 } });

typeOf(review(api, { budget: '5s' }).gaps[0].severity).is<'high' | 'medium' | 'low'>();
typeOf(review({ endpoints: { '/stats': { retry: false } } }).cascade[0].longestWait).is<number>();
// @ts-expect-error
review({ endpoint: {} });
// @ts-expect-error
review(api, { budget: 'soon' });

typeOf(instrument(api, { dependencyName: (name) => name.toLowerCase() })).is<() => void>();
// @ts-expect-error
instrument(fetch);

document.body.append(createPanel(api));
document.createElement('resilience-panel').client = api;
// @ts-expect-error
createPanel(fetch);
