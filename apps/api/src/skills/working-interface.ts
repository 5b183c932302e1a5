import type { Agent } from '@app/registry';

/** The interface that a caller should use, if any is known to work. */
export const workingInterface = (interfaces: Agent['interfaces']) =>
  interfaces.find(({ status }) => status === 'live') ??
  interfaces.find(({ status }) => status === 'protected');
