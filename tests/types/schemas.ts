import { resilientFetch } from 'resilient-fetch';
import * as v from 'valibot';
import { z } from 'zod';
import { typeOf } from './exactly.js';

// `data` is the schema's output, not its input.
const withZod = await resilientFetch.json('/stats', { schema: z.object({ stars: z.string().transform(Number) }) });
typeOf(withZod.data).is<{ stars: number }>();

const withValibot = await resilientFetch.json('/name', {
  schema: v.pipe(
    v.string(),
    v.transform((name) => name.length),
  ),
});
typeOf(withValibot.data).is<number>();

const asynchronous = await resilientFetch.json('/tags', { schema: v.arrayAsync(v.string()) });
typeOf(asynchronous.data).is<string[]>();

// Only a Standard Schema is a schema.
// @ts-expect-error
resilientFetch.json('/stats', { schema: { parse: Number } });
