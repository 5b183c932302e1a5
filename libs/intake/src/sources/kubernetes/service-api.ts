// https://kubernetes.io/docs/reference/using-api/api-concepts/
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { MIB } from '@app/base';
import type { OwnCluster } from '@app/config';
import type { Download } from '@app/egress';
import { isSourceFault, OutOfReach, type SourceFetcher, SourceUnreadable } from '../source-fetcher.js';
import { type ClusterSource, DEFAULT_SELECTOR, OWN_CLUSTER_URL } from './options.js';
import { type Service, serviceSchema } from './service.js';

/** A Service may have 256 KiB of annotations. */
export const PAGE = { size: 250, maxBytes: 128 * MIB, timeoutMs: 60_000 };
export const MAX_PAGES = 1000;
const MAX_RESTARTS = 2;
/** The shortest watch that the API offers. */
export const WATCH = { seconds: 1, timeoutMs: 3000 };
const GONE = 410;

const pageSchema = z.object({
  kind: z.literal('ServiceList'),
  metadata: z.object({ resourceVersion: z.string().optional(), continue: z.string().optional() }),
  items: z.array(serviceSchema),
});

export interface ServiceList {
  services: Service[];
  isWhole: boolean;
  /** The state of the cluster that they show. */
  version?: string;
}

/** A source's Services in one namespace, or in all. Faults are thrown as `SourceUnreadable` or `DownloadError`. */
export class ServiceApi {
  private readonly asPod: boolean;

  constructor(
    private readonly source: ClusterSource,
    readonly namespace: string | undefined,
    private readonly fetcher: SourceFetcher,
    private readonly cluster?: OwnCluster,
  ) {
    this.asPod = source.url === OWN_CLUSTER_URL;
  }

  /** If it breaks off, that is noted as the read's doubt, and the pages before it are given. */
  async list(): Promise<ServiceList> {
    const list: ServiceList = { services: [], isWhole: false };
    await this.fill(list).catch((error) => this.fetcher.note(error));
    return list;
  }

  /** A watch from a list's version sends nothing unless one of its Services has changed, come or gone since. */
  async isUnchangedSince(resourceVersion: string): Promise<boolean> {
    const query = { watch: 'true', resourceVersion, timeoutSeconds: String(WATCH.seconds) };
    const { status, body } = await this.get(query, WATCH.timeoutMs);
    for await (const chunk of body) if (chunk.length > 0) return false;
    return status === 200;
  }

  private async fill(list: ServiceList): Promise<void> {
    let [token, restarts] = ['', 0];
    for (let pages = 0; pages < MAX_PAGES; pages += 1) {
      const reply = await this.get(
        { limit: String(PAGE.size), ...(token && { continue: token }) },
        PAGE.timeoutMs,
      );
      // The state that the first pages showed is no longer kept. Going on from a newer one could skip a Service.
      if (reply.status === GONE && token && restarts < MAX_RESTARTS) {
        [token, restarts] = ['', restarts + 1];
        continue;
      }
      const { items, metadata } = await this.pageIn(reply);
      if (!token) list.services = [];
      list.services.push(...items);
      list.version = metadata.resourceVersion;
      token = metadata.continue ?? '';
      list.isWhole = !token;
      if (list.isWhole) return;
    }
    throw new SourceUnreadable(`The list of Services has more than ${MAX_PAGES} pages.`);
  }

  private async get(query: Record<string, string>, bodyTimeoutMs: number): Promise<Download> {
    const { source, namespace, asPod } = this;
    const server = asPod ? this.cluster?.origin : source.url;
    if (!server)
      throw new SourceUnreadable('The source has no `url` of its own, and this worker runs in no cluster.');
    const path = `/api/v1${namespace ? `/namespaces/${namespace}` : ''}/services`;
    const search = new URLSearchParams({ labelSelector: source.selector ?? DEFAULT_SELECTOR, ...query });
    try {
      return await this.fetcher.ask({
        url: `${server}${path}?${search.toString()}`,
        purpose: 'cluster',
        asPod,
        headers: { accept: 'application/json' },
        maxBytes: PAGE.maxBytes,
        bodyTimeoutMs,
      });
    } catch (error) {
      if (!(error instanceof OutOfReach && asPod)) throw error;
      throw new SourceUnreadable(
        `The cluster's API server, at ${server}, is outside ROLLCALL_ALLOW_NETWORKS. Add the cluster's range for Services there.`,
      );
    }
  }

  private async pageIn({ status, body }: Download): Promise<z.infer<typeof pageSchema>> {
    if (status !== 200)
      throw new SourceUnreadable(`The API server answered ${status}.${this.adviceOn(status)}`);
    const document = await json(body).catch((error: unknown) => {
      if (isSourceFault(error)) throw error;
    });
    const page = pageSchema.safeParse(document).data;
    if (page) return page;
    throw new SourceUnreadable(
      'The answer is no list of Services. Is `url` that of a Kubernetes API server?',
    );
  }

  private adviceOn(status: number): string {
    if (status === 400) return ' Check `selector`.';
    if (status === GONE) return ' The list went out of date each time that it was paged through.';
    if (status !== 401 && status !== 403) return '';
    const where = this.namespace
      ? `in the namespace ${this.namespace}`
      : 'in all namespaces, or the source needs `namespaces`';
    const rights = `the right to list Services ${where}.`;
    if (!this.asPod) return ` It takes credentials from ROLLCALL_POLICY_FILE, with ${rights}`;
    return status === 401
      ? " It does not accept the pod's token."
      : ` The pod's service account needs ${rights}`;
  }
}
