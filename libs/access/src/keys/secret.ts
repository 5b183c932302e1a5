import { hash, randomBytes } from 'node:crypto';

/** 256 random bits. The prefix lets people and secret scanners tell what they are looking at. */
export const newSecret = (prefix: string): string => prefix + randomBytes(32).toString('base64url');

/** A key is too random to be guessed from its hash, so a slow hash would add nothing. */
export const digestOf = (key: string): string => hash('sha256', key, 'base64url');
