import assert from 'node:assert/strict';
import { test } from 'node:test';
import { weigh } from '../../bench/size.js';

// A little above today's sizes, which differ by a few KB between Rust versions. Lower these when the core shrinks.
const BUDGETS_IN_KB = { 'resilient-fetch': 120, 'resilient-fetch/slim': 118 };

for (const [entry, budget] of Object.entries(BUDGETS_IN_KB)) {
  test(`${entry} loads at most ${budget} KB before its first call`, async () => {
    const { brotli } = await weigh(entry);
    assert.ok(brotli <= budget, `It loads ${brotli} KB`);
  });
}
