export * from './constants.js';
export { count, counted, duration, relativeTime } from './words.js';
