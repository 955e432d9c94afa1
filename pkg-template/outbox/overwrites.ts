import type { Settle } from '../crash-guard.js';
import type { CallEvent } from '../events.js';
import { type CallWatcher, type GuardedInit, type Internals, mayLeave } from '../internals.js';
import type { Client } from '../types.js';

export type TellOverwrite = (url: string, hasWaited: boolean, isAccepted: Promise<boolean>) => void;

/** Tells of each PUT or DELETE that the app makes directly. Gives the function that ends this. */
export function watchOverwrites(client: Client, inside: Internals, tell: TellOverwrite): () => void {
  const running: Map<number, Settle<boolean>> = new Map();
  // A listener adds to the cost of every call, so there is one only while such a write runs.
  let stopListening: () => void;
  const end = ({ call, outcome }: CallEvent): void => {
    running.get(call)?.(outcome === 'accepted');
    running.delete(call);
    if (running.size === 0) stopListening();
  };
  const watcher: CallWatcher = {
    start(call: number, url: string | undefined, init: GuardedInit | undefined, hasWaited: boolean): void {
      if (!url || init?.[mayLeave]) return;
      if (running.size === 0) stopListening = client.on('call', end);
      tell(url, hasWaited, new Promise((resolve: Settle<boolean>): void => void running.set(call, resolve)));
    },
  };
  inside.callWatchers.add(watcher);
  return (): void => void inside.callWatchers.delete(watcher);
}
