import { isIP } from 'node:net';
import { z } from 'zod';
import { parseUrl } from '@app/base';
import { defaultDataDir } from './data-dir.js';
import { httpUrl, isNetwork, listOf, oneOf, Secret, type Setting, wholeNumber } from './setting-types.js';

function limit(name: string, value: number, about: string, min = 0) {
  return { name, schema: wholeNumber(min).default(value), default: String(value), about };
}

function isRedisUrl(text: string): boolean {
  const { protocol = '', pathname = '', password = '' } = parseUrl(text) ?? {};
  return /^rediss?:$/.test(protocol) && /^(?:\/\d*)?$/.test(pathname) && !/%(?![\da-f]{2})/i.test(password);
}

function isDnsServer(text: string): boolean {
  const address = /^\[(?<v6>.+)\](:\d{1,5})?$|^(?<v4>[^:]+):\d{1,5}$/.exec(text)?.groups;
  return isIP(address?.v6 ?? address?.v4 ?? text) !== 0;
}

const DEFAULT_MODEL =
  'ibm-granite/granite-embedding-97m-multilingual-r2,sentence-transformers/all-MiniLM-L6-v2';
const DEFAULT_ACCOUNT_DIR = '/var/run/secrets/kubernetes.io/serviceaccount';
const DEFAULT_HUB = 'https://huggingface.co';

/** `d` and `k` are the members that hold a private or shared secret (RFC 7518 §6). */
const publicKey = z.looseObject({
  kty: z.string(),
  kid: z.string(),
  d: z.never().optional(),
  k: z.never().optional(),
});

const keySet = z.string().transform((text, context) => {
  try {
    return z.object({ keys: z.array(publicKey) }).parse(JSON.parse(text)).keys;
  } catch {
    context.addIssue('must be a JWK Set in JSON, of public keys that each have a kid');
    return z.NEVER;
  }
});

/** Every setting, in the order of the reference. */
export const settingDefinitions = {
  port: {
    name: 'PORT',
    schema: wholeNumber(0, 65_535).default(3000),
    default: '3000',
    about: 'The port that the api listens on.',
  },
  host: {
    name: 'ROLLCALL_HOST',
    schema: z.string().default('127.0.0.1'),
    default: '127.0.0.1',
    about: 'The address that the api listens on.',
  },
  publicUrl: {
    name: 'ROLLCALL_PUBLIC_URL',
    schema: httpUrl('https://registry.example')
      .transform((text) => new URL(text).href.replace(/\/$/, ''))
      .optional(),
    default: "the request's own origin",
    about:
      "The address in our own card and links. Besides its host, only IP addresses, names without a dot, and Docker's and Podman's names for the host are accepted as `Host`.",
  },
  databaseUrl: {
    name: 'DATABASE_URL',
    schema: z
      .string()
      .regex(/^postgres(ql)?:\/\//, 'must be a URL such as postgres://user:password@host/database')
      .optional(),
    default: 'a private Postgres in the data folder',
    about:
      'Postgres 15 or later. It holds all state. It needs the extension `pg_trgm`, which the first start creates. `sslmode`, `sslrootcert`, `sslcert` and `sslkey` mean what they do in libpq; `sslcrl`, `sslpassword` and `channel_binding` are not read. Each process opens up to 15 connections, and a pooler must be in session mode.',
  },
  redisUrl: {
    name: 'REDIS_URL',
    schema: z
      .string()
      .refine(
        isRedisUrl,
        'must be a URL such as redis://:password@host:6379/0, with any signs in the password percent-encoded',
      )
      .optional(),
    default: 'the queue lives in Postgres',
    about:
      'Redis for the queue, set to `noeviction`. `rediss://` turns on TLS. Cluster mode works if one address serves all slots.',
  },
  dataDir: {
    name: 'ROLLCALL_DATA_DIR',
    schema: z.string().default(defaultDataDir),
    default: '`~/.local/share/rollcall`; on macOS, `~/Library/Application Support/rollcall`',
    about:
      'Holds the admin token, the models, and the private Postgres with its log. Only one registry can run on it.',
  },
  logLevel: {
    name: 'ROLLCALL_LOG_LEVEL',
    schema: oneOf('debug', 'info', 'warn', 'error').default('info'),
    default: 'info',
    about: '`debug`, `info`, `warn` or `error`. No level logs a secret, and requests are not logged.',
  },
  heartbeatFile: {
    name: 'ROLLCALL_HEARTBEAT_FILE',
    schema: z.string().optional(),
    default: 'none',
    about:
      'A file that a worker creates again within a second of its being deleted, so `rm` on it is a liveness probe. Give each worker its own.',
  },

  adminToken: {
    name: 'ROLLCALL_ADMIN_TOKEN',
    schema: z
      .string()
      .regex(/^[!-~]+$/, 'must be printable ASCII without spaces')
      .optional(),
    default: 'made at first start',
    about: 'Sent as `Authorization: Bearer`. `rollcall token` prints it.',
  },
  access: {
    name: 'ROLLCALL_ACCESS',
    schema: oneOf('open', 'read-only', 'private').default('open'),
    default: 'open',
    about:
      '`open`: anyone reads and submits. `read-only`: submitting needs a key. `private`: everything does but our own card and the health routes.',
  },
  review: {
    name: 'ROLLCALL_REVIEW',
    schema: oneOf('off', 'required').default('off'),
    default: 'off',
    about:
      '`required`: a new agent, or one whose endpoint or authentication changed, waits for a moderator. Turning it off approves those that wait. Give every api and worker the same.',
  },
  trustedProxies: {
    name: 'ROLLCALL_TRUSTED_PROXIES',
    schema: listOf((item) => isIP(item) !== 0 || isNetwork(item), 'addresses or CIDRs, such as 10.0.0.0/8'),
    default: 'none',
    about:
      'Comma-separated addresses or CIDRs of your reverse proxies, whose `X-Forwarded-For` names the client. A forwarded request counts as from inside only if every proxy on its way is listed.',
  },
  hostNames: {
    name: 'ROLLCALL_HOST_NAMES',
    schema: listOf(
      (item) => z.hostname().safeParse(item).success,
      'host names, such as rollcall.tools.svc',
    ).transform((items) => items.map((item) => item.toLowerCase())),
    default: 'none',
    about:
      'Comma-separated names that the api answers to, besides that of `ROLLCALL_PUBLIC_URL`, addresses and names without a dot.',
  },
  corsOrigins: {
    name: 'ROLLCALL_CORS_ORIGINS',
    schema: listOf(
      (item) => item === '*' || /^https?:\/\/[^/*]+\/$/.test(parseUrl(item)?.href ?? ''),
      'origins, such as https://app.example.com, or *',
    ).transform((items) => items.map((item) => parseUrl(item)?.origin ?? item)),
    default: 'none',
    about:
      "Comma-separated origins whose pages may call the registry from a browser, or `*`. They must send any key as `Bearer`, and can use no visitor's sign-in.",
  },

  oidcIssuer: {
    name: 'ROLLCALL_OIDC_ISSUER',
    schema: httpUrl('https://login.example/realms/staff').optional(),
    default: 'none',
    about:
      'Your OpenID provider, exactly as its tokens name it in `iss`. It may be at any address, and is reached through the proxy unless that excepts it.',
  },
  oidcClientId: {
    name: 'ROLLCALL_OIDC_CLIENT_ID',
    schema: z.string().optional(),
    default: 'none',
    about:
      "Turns on sign-in through the provider. The client's redirect URI is `/sign-in/callback` under the public URL. Sign-in uses the code flow with PKCE, and asks for `openid` and whichever of `profile`, `email` and `groups` the provider lists. Signing out on one side does not sign out on the other.",
  },
  oidcClientSecret: {
    name: 'ROLLCALL_OIDC_CLIENT_SECRET',
    schema: z
      .string()
      .transform((text) => new Secret(text))
      .optional(),
    default: 'none, for a public client',
    about: "That client's secret.",
  },
  oidcAudience: {
    name: 'ROLLCALL_OIDC_AUDIENCE',
    schema: z.string().optional(),
    default: 'no token is accepted',
    about:
      "The provider's access tokens for this audience work as `Bearer` on every interface. A token must be a JWT with a `sub`, and an ID token is refused. Its OAuth scopes give no rights.",
  },
  oidcScopes: {
    name: 'ROLLCALL_OIDC_SCOPES',
    schema: listOf((item) => /^\S+$/.test(item), 'scopes'),
    default: 'none',
    about: 'Comma-separated scopes that MCP clients and other callers must ask for to get such a token.',
  },
  oidcGroupsClaim: {
    name: 'ROLLCALL_OIDC_GROUPS_CLAIM',
    schema: z.string().default('groups'),
    default: 'groups',
    about:
      "The claim that lists a person's groups, or the path to it, such as `realm_access.roles`. Names are compared exactly. If an ID token lacks it, the userinfo endpoint is asked.",
  },
  adminGroups: {
    name: 'ROLLCALL_ADMIN_GROUPS',
    schema: listOf((item) => item !== '*', 'groups, without *'),
    default: 'none',
    about:
      "Comma-separated groups whose members are admins. Give workers the same, or they disable those admins' webhooks.",
  },
  userGroups: {
    name: 'ROLLCALL_USER_GROUPS',
    schema: listOf(() => true, 'groups'),
    default: 'none',
    about:
      "Comma-separated groups whose members may read and submit, as teams' members may; `*` is everyone whom the provider knows. Anyone else counts as having no key.",
  },

  readsPerMinute: limit(
    'ROLLCALL_READS_PER_MINUTE',
    1200,
    'Reads per client without a key, on each replica.',
    1,
  ),
  submissionsPerMinute: limit(
    'ROLLCALL_SUBMISSIONS_PER_MINUTE',
    60,
    'Submissions, validations, refreshes and other writes per client without a key, on each replica.',
    1,
  ),
  keyRateFactor: limit('ROLLCALL_KEY_RATE_FACTOR', 10, 'How many times those two rates each key gets.', 1),
  cardsPerSite: limit('ROLLCALL_MAX_CARDS_PER_SITE', 5000, 'Cards that one crawl reads from one site.', 1),
  unkeyedSiteAgents: limit(
    'ROLLCALL_UNKEYED_SITE_AGENTS',
    100,
    'Agents listed without a key, per site. Removed ones count while they are stored.',
  ),
  unkeyedSiteMib: limit(
    'ROLLCALL_UNKEYED_SITE_MIB',
    20,
    'MiB of their cards, earlier versions included. Those give way to a new card; if that is not enough, the agent is `unconfirmed` until its card fits.',
  ),
  unkeyedTotalAgents: limit('ROLLCALL_UNKEYED_TOTAL_AGENTS', 50_000, 'Agents listed without a key, in all.'),
  unkeyedTotalMib: limit(
    'ROLLCALL_UNKEYED_TOTAL_MIB',
    2048,
    'MiB of their cards, earlier versions included.',
  ),
  unkeyedClientQueue: limit(
    'ROLLCALL_UNKEYED_CLIENT_QUEUE',
    100,
    'Unfinished submissions and validations per client without a key.',
    1,
  ),
  unkeyedTotalQueue: limit(
    'ROLLCALL_UNKEYED_TOTAL_QUEUE',
    1000,
    'The same, for all clients without a key.',
    1,
  ),
  unkeyedReportsMib: limit(
    'ROLLCALL_UNKEYED_REPORTS_MIB',
    256,
    'MiB of reports kept for callers without a key. The oldest give way.',
    1,
  ),

  allowNetworks: {
    name: 'ROLLCALL_ALLOW_NETWORKS',
    schema: listOf(isNetwork, 'CIDRs such as 10.0.0.0/8'),
    default: 'none',
    about: 'Comma-separated CIDRs that may be crawled besides public addresses.',
  },
  dnsServers: {
    name: 'ROLLCALL_DNS_SERVERS',
    schema: listOf(isDnsServer, 'IP addresses, each with an optional port'),
    default: "the system's",
    about:
      "Comma-separated `address[:port]`. The hosts file is read first. Changes to it and to the system's servers are noticed without a restart.",
  },
  hostRequestsPerSecond: {
    name: 'ROLLCALL_HOST_REQUESTS_PER_SECOND',
    schema: z.coerce.number({ error: 'must be a number' }).positive({ error: 'must be above 0' }).optional(),
    default: '2; 20 inside allowed networks',
    about: 'For each host, over all workers, with bursts of 10.',
  },
  checkIntervalSeconds: {
    name: 'ROLLCALL_CHECK_INTERVAL_SECONDS',
    schema: wholeNumber(1, 31_536_000).default(900),
    default: '900',
    about: 'How often a working agent is checked.',
  },
  policyFile: {
    name: 'ROLLCALL_POLICY_FILE',
    schema: z.string().optional(),
    default: 'none',
    about:
      'A YAML or JSON file of rules for URL prefixes: rate, interval, robots.txt, credentials, test messages.',
  },
  proxyUrl: {
    name: 'ROLLCALL_PROXY_URL',
    schema: httpUrl('http://proxy.example:3128')
      .transform((text) => new Secret(text))
      .optional(),
    default: 'none',
    about:
      'A forward proxy for outbound requests. `HTTP_PROXY` and `HTTPS_PROXY` are ignored. Loopback is reached directly unless the proxy is there too. A name that Rollcall cannot resolve goes to the proxy and counts as public. While the proxy is away or answers 407, checks give no verdict. gRPC without TLS needs `CONNECT` to its port.',
  },
  noProxy: {
    name: 'ROLLCALL_NO_PROXY',
    schema: listOf(
      (item) => isNetwork(item) || isIP(item) !== 0 || /^(\*?\.)?[\w-][\w.-]*$/.test(item),
      'host names, addresses and CIDRs, without ports',
    ),
    default: 'none',
    about:
      'Comma-separated names (with their subdomains), addresses and CIDRs that are reached without the proxy. Inside Kubernetes, the API server and the Services always are.',
  },
  recrawlIntervalSeconds: {
    name: 'ROLLCALL_RECRAWL_INTERVAL_SECONDS',
    schema: wholeNumber(1, 31_536_000).default(86_400),
    default: '86400',
    about:
      'How often a site that has agents is crawled for new ones. Other sites wait 2 to 32 times as long. A recrawl leaves known agents to their own checks.',
  },
  clusterDomain: {
    name: 'ROLLCALL_CLUSTER_DOMAIN',
    schema: z.hostname({ error: 'must be a domain such as cluster.local' }).default('cluster.local'),
    default: 'cluster.local',
    about: 'A `kubernetes` source finds each Service at `name.namespace.svc.` under this domain.',
  },
  serviceAccountDir: {
    name: 'ROLLCALL_SERVICE_ACCOUNT_DIR',
    schema: z.string().default(DEFAULT_ACCOUNT_DIR),
    default: DEFAULT_ACCOUNT_DIR,
    about: "In a pod, the folder with the `token` and `ca.crt` for the cluster's own API server.",
  },

  embeddingModels: {
    name: 'ROLLCALL_EMBEDDING_MODEL',
    schema: listOf(() => true, 'models', DEFAULT_MODEL).transform((names) =>
      names.join().toLowerCase() === 'off' ? [] : [...new Set(names)],
    ),
    default: DEFAULT_MODEL,
    about:
      'The sentence encoders, comma-separated: each a name on Hugging Face or a folder. `off` is keywords alone. Give every api and worker the same. A folder holds `tokenizer.json`, `tokenizer_config.json`, and `model_quantized.onnx` or `model.onnx` (also under `onnx/`), or else a BERT or ModernBERT `model.safetensors` with its `config.json`. If one of two models cannot be had, search runs on the other.',
  },
  keepSearchDays: {
    name: 'ROLLCALL_KEEP_SEARCH_DAYS',
    schema: wholeNumber(0, 3650).default(0),
    default: '0',
    about:
      'How long to keep the needs that found no good fit, without who asked. At 0 no search is stored, and those that were are dropped. Give every api the same.',
  },
  hubUrl: {
    name: 'HF_ENDPOINT',
    schema: httpUrl(DEFAULT_HUB)
      .transform((text) => text.replace(/\/+$/, ''))
      .default(DEFAULT_HUB),
    default: DEFAULT_HUB,
    about:
      'Where models are downloaded from: Hugging Face, or a mirror of it. Downloads go through `ROLLCALL_PROXY_URL` or else `HTTPS_PROXY`.',
  },
  hubToken: {
    name: 'HF_TOKEN',
    schema: z
      .string()
      .trim()
      .regex(/^[!-~]*$/, 'must be printable ASCII with no spaces')
      .transform((text) => new Secret(text))
      .optional(),
    default: 'none',
    about: 'A token for that hub, for a private model or a higher rate limit. No other host is sent it.',
  },

  trustedKeys: {
    name: 'ROLLCALL_TRUSTED_KEYS',
    schema: keySet.default([]),
    default: 'none',
    about: 'A JWK Set, as JSON. A card signed with one of its keys is `verified` on any site.',
  },
} satisfies Record<string, Setting>;
