import { resilientFetch } from 'resilient-fetch';
import { typeOf } from './exactly.js';

type BreakerState = 'open' | 'half-open' | 'closed';

// The type that a listener names narrows its event.
const unsubscribe = resilientFetch.on('breaker', (event) => {
  typeOf(event.type).is<'breaker'>();
  typeOf(event.state).is<BreakerState>();
  typeOf(event.dependency).is<string>();
});
typeOf(unsubscribe).is<() => void>();

// @ts-expect-error
resilientFetch.on('retry', (event) => event.state);
// @ts-expect-error
resilientFetch.on('braker', () => {});

// A listener to everything narrows by checking `type`.
resilientFetch.on('*', (event) => {
  if (event.type === 'breaker') typeOf(event.state).is<BreakerState>();
  // @ts-expect-error
  event.state;
});

const metrics = resilientFetch.snapshot().shop;
typeOf(metrics.breaker).is<BreakerState>();
typeOf(metrics.calls).is<number>();
