import type { Core } from '../generated/client.js';
import type { Internals } from '../internals.js';

/** The part of `Label` in src/model/copy.rs that the panel uses. */
export interface CopyLabel {
  key: string;
  method: string;
  resource: string;
  savedAt: number;
  size: number;
}

/** The copies that are public or the current user's, by resource. */
export async function listCopies(inside: Internals): Promise<CopyLabel[]> {
  const core: Core | undefined = inside.core();
  const labels: CopyLabel[] = [];
  if (core) await new Promise((resolve: (done: unknown) => void): void => core.listCopies(labels, resolve));
  // Most copies are both in storage and in memory. The later label of a key replaces the earlier.
  labels.sort((a: CopyLabel, b: CopyLabel): number => a.resource.localeCompare(b.resource) || a.savedAt - b.savedAt);
  return [...new Map(labels.map((label: CopyLabel): [string, CopyLabel] => [label.key, label])).values()];
}
