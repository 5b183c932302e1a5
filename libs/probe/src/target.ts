import type { AgentInterface, InterfaceDeclaration } from '@app/card';
import type { Visit, Zone } from '@app/egress';

/** One interface, with what its card says about it. */
export interface ProbeTarget extends AgentInterface, InterfaceDeclaration {
  /** Whether the card declares any way to authenticate. */
  announcesAuth: boolean;
  cardUrl: string;
  /** Where temporary redirects from `cardUrl` ended. */
  servedFrom?: string;
  /** The zone that served the card, and so the innermost that the probe may reach. */
  reach: Zone;
}

/** The part of a target that decides which requests are made. */
export type Endpoint = Pick<ProbeTarget, 'url' | 'binding' | 'protocolVersion' | 'claimedVersion' | 'tenant'>;

/** A redirect at either end would let a stranger's card pass for the operator's, so both ends must qualify. */
export function mayAuthenticate(visit: Visit, { url, cardUrl, servedFrom }: ProbeTarget): boolean {
  return visit.lendsCredentials(url, cardUrl) && (!servedFrom || visit.lendsCredentials(url, servedFrom));
}

/** Equal for the interfaces that may share what an endpoint answered. */
export function sharingKey(target: ProbeTarget, authenticated: boolean): string {
  const { reach, binding, protocolVersion, url, tenant = '' } = target;
  return `${reach} ${authenticated} ${binding} ${protocolVersion} ${url.length} ${url}${tenant}`;
}
