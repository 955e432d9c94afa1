import type { Settle } from '../crash-guard.js';
import type { Schema } from '../types.js';
import type { Delivery, Receipt } from './types.js';

interface Answer {
  status: number;
  headers: [string, string][];
  body: string | undefined;
}

export type RawReceipt = [id: string, idempotencyKey: string | undefined, answer: Promise<Answer>];

const TIME_FOR_SCHEMA: number = 10_000;

export function toReceipt<Data>([id, idempotencyKey, answer]: RawReceipt, schema?: Schema<Data>): Receipt<Data> {
  const delivered: Promise<Delivery<Data>> = answer.then(
    (own: Answer): Promise<Delivery<Data>> => toDelivery(own, schema),
  );
  // Most callers never look at it.
  delivered.catch((): void => {});
  return { id, idempotencyKey, delivered };
}

function inTime<Result>(validation: Result | Promise<Result>): Promise<Result> {
  return new Promise((resolve: Settle<Result>, reject: Settle<unknown>): void => {
    const expire = (): void => reject(new DOMException(`The schema took over ${TIME_FOR_SCHEMA} ms`, 'TimeoutError'));
    const timer: number = setTimeout(expire, TIME_FOR_SCHEMA);
    Promise.resolve(validation)
      .then(resolve, reject)
      .finally((): void => clearTimeout(timer));
  });
}

/** It never rejects: whatever is wrong with the body, the write was delivered. */
async function toDelivery<Data>({ status, headers, body }: Answer, schema?: Schema<Data>): Promise<Delivery<Data>> {
  const delivery: Delivery<Data> = { status, headers: new Headers(headers), body, data: undefined };
  try {
    const data: unknown = body ? JSON.parse(body) : undefined;
    if (!schema) return { ...delivery, data: data as Data };
    const result: Awaited<ReturnType<Schema<Data>['~standard']['validate']>> = await inTime(
      schema['~standard'].validate(data),
    );
    return result.issues ? { ...delivery, issues: result.issues } : { ...delivery, data: result.value };
  } catch (cause: unknown) {
    return schema ? { ...delivery, issues: [cause] } : delivery;
  }
}
