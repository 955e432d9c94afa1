// What the main entry point and its variants export alike.
export { type ErrorCode, type Outcome, ResilienceError } from './error.js';
export type * from './events.js';
export type * from './generated/options.js';
export type * from './types.js';
export type * from './values.js';
