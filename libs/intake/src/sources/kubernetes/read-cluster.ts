import { MINUTE_MS } from '@app/base';
import type { Settings } from '@app/config';
import type { ListItem } from '../../lists/input.js';
import { isSourceFault, type SourceFetcher } from '../source-fetcher.js';
import type { ClusterSource } from './options.js';
import { hostOf, isExternal, isHeadless, labelsOf, nameOf, type Service, targetOf } from './service.js';
import { ServiceApi } from './service-api.js';

/** A cluster that was rebuilt counts its versions anew, and a watch from a version yet to come stays silent. */
export const CURSOR_LIFE_MS = 5 * MINUTE_MS;

function apisOf(source: ClusterSource, fetcher: SourceFetcher, { cluster }: Settings): ServiceApi[] {
  const namespaces = source.namespaces?.length ? [...new Set(source.namespaces)] : [undefined];
  return namespaces.map((namespace) => new ServiceApi(source, namespace, fetcher, cluster));
}

/** A target for each Service. Its cursor is the time of the read, and then each list's version. */
export async function* readCluster(
  source: ClusterSource,
  fetcher: SourceFetcher,
  settings: Settings,
): AsyncGenerator<ListItem> {
  const { clusterDomain } = settings;
  const apis = apisOf(source, fetcher, settings);
  const lists = await Promise.all(apis.map((api) => api.list()));
  // A namespace that is deleted takes its role with it, and is forbidden from then on.
  const whole = apis.filter((_, at) => lists[at]!.isWhole);
  fetcher.confineDoubt(whole.map(({ namespace }) => `${namespace}.svc.${clusterDomain}`.toLowerCase()));
  const versions = lists.map(({ version }) => version);
  if (versions.every(Boolean)) fetcher.cursor = [Date.now(), ...versions].join(' ');

  // A finalizer can keep a deleted Service for a long time.
  const services = lists
    .flatMap((list) => list.services)
    .filter(({ metadata }) => !metadata.deletionTimestamp);
  // Of two Services with one target the first counts, and that must be the one whose name it is.
  services.sort((a, b) => Number(isExternal(a)) - Number(isExternal(b)));
  const rangesSeen = new Set<string>();
  for (const [index, service] of services.entries()) {
    const item = { line: index + 1, ...targetOf(service, clusterDomain) };
    if ('reason' in item) {
      fetcher.unclearHosts.push(hostOf(service, clusterDomain));
      yield item;
      continue;
    }
    yield { ...item, labels: isExternal(service) ? [] : labelsOf(service) };

    // The addresses of a range are allowed or refused together, so one lookup speaks for all.
    const range = rangeOf(service);
    if (range === undefined || rangesSeen.has(range)) continue;
    rangesSeen.add(range);
    const refusal = await fetcher.refusalOf(item.text);
    if (refusal) yield { line: item.line, reason: `${nameOf(service)}: ${refusal} ${rangeAdvice(range)}` };
  }
}

const rangeOf = (service: Service) =>
  isExternal(service) ? undefined : isHeadless(service) ? 'pods' : 'Services';

const rangeAdvice = (range: string) =>
  `ROLLCALL_ALLOW_NETWORKS must have the cluster's range for ${range}, and a source whose API server is public must be \`trusted\`.`;

/** Any doubt counts as a change, so that a whole read follows and says what is wrong. */
export async function isClusterUnchanged(
  source: ClusterSource,
  fetcher: SourceFetcher,
  settings: Settings,
  cursor: string,
): Promise<boolean> {
  const [readAt, ...versions] = cursor.split(' ');
  if (Date.now() - Number(readAt) > CURSOR_LIFE_MS) return false;
  const answers = apisOf(source, fetcher, settings).map((api, index) =>
    api.isUnchangedSince(versions[index]!).catch((error: unknown) => {
      if (isSourceFault(error)) return false;
      throw error;
    }),
  );
  return (await Promise.all(answers)).every(Boolean);
}
