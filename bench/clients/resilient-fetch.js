import { createClient } from 'resilient-fetch';

export function create({ name, breaker, coolDown, hedge, answerBy, freshFor, rules = 0, onBreaker }) {
  const defaults = {};
  if (coolDown) defaults.breaker = { coolDown, maxCoolDown: coolDown };
  if (breaker === false) defaults.breaker = false;
  if (hedge) defaults.hedge = true;
  if (answerBy) defaults.stale = { scope: 'public', after: answerBy };
  if (freshFor) defaults.stale = { scope: 'public', freshFor };
  const endpoints = Object.fromEntries(Array.from({ length: rules }, (_, rule) => [`GET /api/list-${rule}/:id`, {}]));

  const client = createClient({ name, defaults, endpoints });
  if (onBreaker) client.on('breaker', ({ state }) => onBreaker(state));
  return { response: client, json: (url) => client.json(url).then(({ data }) => data) };
}
