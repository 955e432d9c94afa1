import { cost } from './cost.js';
import { blackHole } from './faults/black-hole.js';
import { burst } from './faults/burst.js';
import { neighbour } from './faults/hung-neighbour.js';
import { outage, recovery } from './faults/outage.js';
import { pushback } from './faults/pushback.js';
import { flaky, overload } from './faults/random-failures.js';
import { tail } from './faults/slow-tail.js';
import { outbox } from './outbox.js';
import { size } from './size.js';

/**
 * A part has a `title`, its `clients`, default `parameters` and table `columns`. `measure` gives a row for each client,
 * and `targets` judges ours against the others. A `baseline` client runs even when `--clients` leaves it out.
 * An `untimed` part is not spoilt by a busy machine.
 */
export const FAULTS = { outage, recovery, flaky, overload, tail, pushback, 'black-hole': blackHole, neighbour, burst };
export const PARTS = { size, cost, outbox, ...FAULTS };
