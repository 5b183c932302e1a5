import type { SecureContext } from 'node:tls';
import type { LRUCache } from 'lru-cache';
import type { Deferral, Failure } from '../exchange.js';
import type { Destination } from '../guard/guard.js';
import { Connection, type HttpRequest, type HttpVersion } from './connection.js';
import { type Head, type HttpResponse, openDownload, RoundTrip, type TimeLimit } from './round-trip.js';

/** The origins that were found to take only HTTP/2. */
export type Http2Origins = LRUCache<string, true>;

interface VersionAttempt<R extends Head> {
  response: R | Failure | Deferral;
  /** Whether the server may have failed only because it does not take this version of HTTP. */
  mayNeedOtherVersion: boolean;
}

const isBroken = (response: Head | Failure | Deferral) =>
  !response.ok && response.reason === 'connection-broken';

/** 426 and 505 are the standard's ways to refuse a version. ASP.NET's Kestrel says it in the body of a 400. */
const refusesVersion = ({ status, body }: Head & { body?: unknown }) =>
  status === 426 ||
  status === 505 ||
  (status === 400 && Buffer.isBuffer(body) && body.includes('HTTP/2 only'));

function attemptOn<R extends Head>(
  { negotiation }: Connection,
  response: VersionAttempt<R>['response'],
  answered: boolean,
): VersionAttempt<R> {
  const mayNeedOtherVersion = response.ok
    ? refusesVersion(response)
    : negotiation === 'refused' || (negotiation === undefined && !answered && isBroken(response));
  return { response, mayNeedOtherVersion };
}

/** A visit's connections: one per origin, and more only while requests overlap, so that none queues. */
export class Connections {
  private readonly open = new Set<Connection>();
  private readonly idle = new Map<string, Connection>();
  private closed = false;

  constructor(
    private readonly secureContext: SecureContext,
    private readonly http2Origins: Http2Origins,
  ) {}

  send(
    message: HttpRequest,
    destination: Destination,
    timeLimit: TimeLimit,
  ): Promise<HttpResponse | Failure | Deferral> {
    return this.inEitherVersion(message, (version) =>
      this.roundTrip(version, message, destination, timeLimit),
    );
  }

  download(message: HttpRequest, destination: Destination, timeLimit: TimeLimit, bodyTimeoutMs: number) {
    return this.inEitherVersion(message, async (version) => {
      const connection = this.connect(version, message, destination);
      const response = await openDownload(connection, message, timeLimit, bodyTimeoutMs);
      return attemptOn(connection, response, response.ok);
    });
  }

  close(): void {
    this.closed = true;
    for (const connection of this.open) connection.close();
    this.open.clear();
    this.idle.clear();
  }

  /**
   * HTTP/2 costs more to set up than a check's two requests gain from it, so it is not offered along with
   * HTTP/1.1, but tried when that is refused. The version that worked is tried first from then on.
   */
  private async inEitherVersion<R extends Head>(
    { target: { origin }, http2 }: HttpRequest,
    attempt: (version: HttpVersion) => Promise<VersionAttempt<R>>,
  ): Promise<R | Failure | Deferral> {
    const startsWithHttp2 = http2 || this.http2Origins.get(origin);
    const first = await attempt(startsWithHttp2 ? 'h2' : 'http/1.1');
    if (!first.mayNeedOtherVersion || http2 || this.closed) return first.response;

    const second = await attempt(startsWithHttp2 ? 'http/1.1' : 'h2');
    if (second.mayNeedOtherVersion) return first.response;
    // TLS refused the first version outright, so what went wrong with the second is the real cause.
    const wasRefused = !first.response.ok && first.response.reason === 'tls-failed';
    if (!second.response.ok) return wasRefused ? second.response : first.response;
    if (startsWithHttp2) this.http2Origins.delete(origin);
    else this.http2Origins.set(origin, true);
    return second.response;
  }

  private async roundTrip(
    version: HttpVersion,
    message: HttpRequest,
    destination: Destination,
    timeLimit: TimeLimit,
  ): Promise<VersionAttempt<HttpResponse>> {
    const { origin } = message.target;
    const idle = this.idle.get(origin);
    // A connection that showed a certificate would lend it to any request that followed.
    const fits = idle?.version === version && idle.ownContext === message.secureContext;
    const connection = fits ? idle : this.connect(version, message, destination);
    this.idle.delete(origin);

    const trip = new RoundTrip(connection, message);
    const response = await trip.run(timeLimit);
    if (trip.drained && !this.idle.has(origin)) {
      this.idle.set(origin, connection);
    } else {
      this.open.delete(connection);
      connection.close();
    }

    // A server may close an idle connection just as it is used again (RFC 9112 §9.3.1). Our requests change nothing.
    const wasStale = connection === idle && !trip.answered && isBroken(response);
    return wasStale && !this.closed
      ? this.roundTrip(version, message, destination, timeLimit)
      : attemptOn(connection, response, trip.answered);
  }

  private connect(
    version: HttpVersion,
    { target, secureContext }: HttpRequest,
    destination: Destination,
  ): Connection {
    const connection = new Connection(target, destination, this.secureContext, version, secureContext);
    this.open.add(connection);
    return connection;
  }
}
