import { blackHole } from './faults/black-hole.js';
import { burst } from './faults/burst.js';
import { neighbour } from './faults/hung-neighbour.js';
import { outage, recovery } from './faults/outage.js';
import { pushback } from './faults/pushback.js';
import { flaky, overload } from './faults/random-failures.js';
import { tail } from './faults/slow-tail.js';
import { size } from './size.js';
import { cost } from './speed/cost.js';
import { download } from './speed/download.js';
import { loopback } from './speed/loopback.js';
import { outbox } from './speed/outbox.js';
import { refusal } from './speed/refusal.js';
import { saved } from './speed/saved.js';
import { scale } from './speed/scale.js';
import { start } from './speed/start.js';

/**
 * A part has a `title`, its `clients`, default `parameters` and table `columns`. `measure` gives a row for each client,
 * and `targets` judges ours against the others. A `baseline` client runs even when `--clients` leaves it out.
 * An `untimed` part is not spoilt by a busy machine, and a `chromiumOnly` part needs its DevTools or heap figures.
 */
export const FAULTS = { outage, recovery, flaky, overload, tail, pushback, 'black-hole': blackHole, neighbour, burst };
export const PARTS = { size, cost, loopback, start, refusal, saved, download, scale, outbox, ...FAULTS };
