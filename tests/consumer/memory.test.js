import { join } from 'node:path';
import { test } from 'node:test';
import { execute } from './app.js';

test('memory stays level over calls to ever-new URLs', async () => {
  await execute(process.execPath, ['--expose-gc', join(import.meta.dirname, 'memory.js'), '30000']);
});
