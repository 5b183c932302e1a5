import type { SecureContext } from 'node:tls';
import { Connection } from './connection.js';
import { openDownload } from './download.js';
import type { Deferral, Failure } from './exchange.js';
import type { Route } from './guard.js';
import { type Allowance, type Message, type Response, RoundTrip } from './round-trip.js';

/** A visit's connections: one per origin, and more only while requests overlap, so that none queues. */
export class Connections {
  private readonly open = new Set<Connection>();
  private readonly idle = new Map<string, Connection>();
  private closed = false;

  constructor(private readonly secureContext: SecureContext) {}

  async send(message: Message, route: Route, allowance: Allowance): Promise<Response | Failure | Deferral> {
    const { origin } = message.target;
    const reused = this.idle.get(origin);
    const connection = reused ?? new Connection(message.target, route, this.secureContext);
    this.idle.delete(origin);
    this.open.add(connection);

    const trip = new RoundTrip(connection, message);
    const response = await trip.run(allowance);
    if (trip.drained && !this.idle.has(origin)) {
      this.idle.set(origin, connection);
    } else {
      this.open.delete(connection);
      connection.close();
    }

    // A server may close an idle connection just as it is used again (RFC 9112 §9.3.1). Our requests change nothing.
    const wasStale = reused && !trip.answered && !response.ok && response.reason === 'connection-broken';
    return wasStale && !this.closed ? this.send(message, route, allowance) : response;
  }

  download(message: Message, route: Route, allowance: Allowance, bodyTimeoutMs: number) {
    const connection = new Connection(message.target, route, this.secureContext);
    this.open.add(connection);
    return openDownload(connection, message, allowance, bodyTimeoutMs);
  }

  close(): void {
    this.closed = true;
    for (const connection of this.open) connection.close();
    this.open.clear();
    this.idle.clear();
  }
}
