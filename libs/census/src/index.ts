export { daySchema, failureSchema, faultSchema } from './census.js';
export { CensusReader } from './census-reader.js';
export { TakeCensus } from './take-census.js';
