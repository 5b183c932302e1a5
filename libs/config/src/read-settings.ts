import { isIPv6 } from 'node:net';
import leven from 'leven';
import type { z } from 'zod';
import { bareHost, parseUrl, SettingsError } from '@app/base';
import { Policy, readPolicy } from './policy/policy.js';
import type { Environment } from './policy/schema.js';
import { settingDefinitions } from './settings.js';

type Definitions = typeof settingDefinitions;
type Values = { readonly [Key in keyof Definitions]: z.output<Definitions[Key]['schema']> };

/** The Kubernetes cluster that a process runs in. */
export interface OwnCluster {
  /** Of its API server. */
  origin: string;
  /** Holds the pod's `token` and `ca.crt`. */
  accountDir: string;
}

/** The settings, read once at start. A class so that it can be injected by its type. */
export abstract class Settings extends (class {} as new () => Values & {
  readonly policy: Policy;
  readonly cluster?: OwnCluster;
}) {}

/** Settings that would silently do nothing without another. */
const NEEDS = [
  ['oidcClientId', 'oidcIssuer'],
  ['oidcClientSecret', 'oidcClientId'],
  ['oidcAudience', 'oidcIssuer'],
  ['oidcScopes', 'oidcAudience'],
] as const;

/** Reports every bad variable at once, and never its value, which may be a secret. An empty variable is unset. */
export function readSettings(env: Environment): Settings {
  const values: Record<string, unknown> = {};
  const names = Object.values(settingDefinitions).map(({ name }) => name);
  const faults = misspeltNames(env, names).map(
    ([given, meant]) => `${given} is not a setting. Did you mean ${meant}?`,
  );
  for (const [key, { name, schema }] of Object.entries(settingDefinitions)) {
    const result = schema.safeParse(env[name]?.trim() || undefined);
    if (result.success) values[key] = result.data;
    else faults.push(`${name} ${result.error.issues[0]?.message}.`);
  }
  for (const [key, needed] of NEEDS) {
    const [given, missing] = [settingDefinitions[key].name, settingDefinitions[needed].name];
    if (env[given]?.trim() && !env[missing]?.trim()) faults.push(`${given} needs ${missing} too.`);
  }
  if (values.oidcIssuer && !values.oidcClientId && !values.oidcAudience)
    faults.push('ROLLCALL_OIDC_ISSUER needs ROLLCALL_OIDC_CLIENT_ID, ROLLCALL_OIDC_AUDIENCE or both.');
  if (faults.length > 0) throw new SettingsError(faults.join('\n'));
  return withDerived(values as Values, env);
}

function withDerived(values: Values, env: Environment): Settings {
  const cluster = clusterOf(values, env);
  // A company's proxy cannot reach into the cluster that this process runs in.
  const inCluster = cluster ? [bareHost(new URL(cluster.origin)), `svc.${values.clusterDomain}`] : [];
  return { ...values, noProxy: [...values.noProxy, ...inCluster], policy: policyOf(values, env), cluster };
}

/** Kubernetes gives every container these two variables. */
function clusterOf({ serviceAccountDir }: Values, env: Environment): OwnCluster | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '' } = env;
  const url = host ? parseUrl(`https://${isIPv6(host) ? `[${host}]` : host}:${port}`) : undefined;
  return url ? { origin: url.origin, accountDir: serviceAccountDir } : undefined;
}

function policyOf({ policyFile, access }: Values, env: Environment): Policy {
  if (policyFile === undefined) return new Policy();
  const reading = readPolicy(policyFile, env, access === 'private');
  if ('policy' in reading) return reading.policy;
  throw new SettingsError(reading.faults.map((fault) => `ROLLCALL_POLICY_FILE: ${fault}`).join('\n'));
}

const PREFIX = 'ROLLCALL_';
/** Read by the command and the launcher, so they are neither settings nor mistakes. */
const OTHER_NAMES = ['ROLLCALL_URL', 'ROLLCALL_TOKEN', 'ROLLCALL_CACHE_DIR', 'ROLLCALL_POSTGRES_PATH'];
/** What Kubernetes gives every pod for each Service: `ROLLCALL_SERVICE_HOST`, `ROLLCALL_PORT_3000_TCP` and so on. */
const SERVICE_LINK = /_SERVICE_(HOST|PORT)(_|$)|_PORT_\d+_/;
const SERVICE_ADDRESS = /^(tcp|udp|sctp):\/\//;
const OPTIONAL_SUFFIX = /_(MODE|FILE|PATH|NAME)$/;

/**
 * The variables that were probably meant as settings, each with the right name. Ignoring one would leave its setting
 * at the default, and `ROLLCALL_ACESS=private` would start a registry that is open to all.
 */
function misspeltNames(env: Environment, names: readonly string[]): [given: string, meant: string][] {
  return Object.entries(env).flatMap(([given, value]) => {
    if (!value?.trim() || names.includes(given) || OTHER_NAMES.includes(given)) return [];
    if (SERVICE_LINK.test(given) || SERVICE_ADDRESS.test(value)) return [];
    const meant = meantBy(given.toUpperCase().replaceAll(/\W/g, '_'), names);
    // A name without our prefix may well be another program's, and does no harm beside the right one.
    return meant === undefined || (!meant.startsWith(PREFIX) && env[meant]) ? [] : [[given, meant]];
  });
}

function meantBy(given: string, names: readonly string[]): string | undefined {
  const [, head = '', rest = ''] = /^(ROLL_CALL|[^_]*)_+(.*)/.exec(given) ?? [];
  if (leven(`${head}_`, PREFIX) > 2) return names.find((name) => name.length > 8 && leven(given, name) <= 1);

  const bare = (name: string) => name.replace(PREFIX, '');
  const distance = (name: string) =>
    leven(rest.replace(OPTIONAL_SUFFIX, ''), bare(name).replace(OPTIONAL_SUFFIX, ''));
  const [nearest = ''] = names.toSorted((one, other) => distance(one) - distance(other));
  if (distance(nearest) <= Math.min(3, Math.floor(bare(nearest).length / 3))) return nearest;
  return names.find((name) => lacksOneWord(rest, bare(name)));
}

function lacksOneWord(given: string, name: string): boolean {
  const words = name.split('_');
  return words.some((_word, at) => words.toSpliced(at, 1).join('_') === given);
}
