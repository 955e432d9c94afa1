import { createClient } from 'resilient-fetch';
import { createOutbox, type OutboxEntry, OutboxError } from 'resilient-fetch/outbox';
import { z } from 'zod';
import { typeOf } from './exactly.js';

const api = createClient({ user: () => 'ann' });
const outbox = createOutbox(api, { scope: 'user', keyLifetime: '12h' });
// @ts-expect-error
createOutbox(fetch);
// @ts-expect-error
createOutbox(api, { keyLifetme: '12h' });

const { id, delivered } = await outbox.add('/notes', {
  method: 'POST',
  lane: 'a',
  schema: z.object({ id: z.number() }),
});
typeOf((await delivered).data).is<{ id: number } | undefined>();
typeOf((await (await outbox.add('/notes')).delivered).data).is<unknown>();
// @ts-expect-error
outbox.add('/notes', { lane: 1 });

typeOf(await outbox.list()).is<OutboxEntry[]>();
typeOf((await outbox.remove(id))?.state).is<'pending' | 'rejected' | 'unknown' | undefined>();
outbox.on('rejected', ({ entry }) => typeOf(entry.status).is<number | undefined>());
outbox.on('storage', ({ reason }) => typeOf(reason).is<'full' | 'unavailable' | 'hung'>());
// @ts-expect-error
outbox.on('sent', () => {});

delivered.catch((error: unknown) => error instanceof OutboxError && error.code === 'rejected');
// @ts-expect-error
delivered.catch((error: unknown) => error instanceof OutboxError && error.code === 'refused');
