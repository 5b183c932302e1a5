import type { NodeRequest } from '@nestjs/platform-node';

/** The versions that we speak, the preferred one first. */
export const VERSIONS = ['1.0', '0.3'];

/** Major.Minor of the version that a request asks for. None means 0.3 (A2A 1.0 §3.6). */
export function requestedVersion({ headers, query }: NodeRequest): string {
  const named: unknown = headers['a2a-version'] ?? query['A2A-Version'];
  return (typeof named === 'string' && named.replace(/^(\d+\.\d+)\.\d+$/, '$1')) || '0.3';
}
