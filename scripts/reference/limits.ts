import * as recentTasks from '../../apps/api/src/a2a/recent-tasks.js';
import * as body from '../../apps/api/src/http/body.js';
import * as server from '../../apps/api/src/http/server.js';
import * as toolbox from '../../apps/api/src/mcp/toolbox.js';
import * as eventsController from '../../apps/api/src/rest/events.controller.js';
import * as startApi from '../../apps/api/src/start-api.js';
import * as claimController from '../../apps/api/src/web/claim.controller.js';
import * as auditLog from '../../libs/access/src/audit-log.js';
import * as claimChecks from '../../libs/access/src/claims/claim-checks.js';
import * as claims from '../../libs/access/src/claims/claims.js';
import * as proof from '../../libs/access/src/claims/proof.js';
import * as authenticator from '../../libs/access/src/identity/authenticator.js';
import * as provider from '../../libs/access/src/identity/provider.js';
import * as signIns from '../../libs/access/src/identity/sign-ins.js';
import * as cached from '../../libs/base/src/cached.js';
import * as labels from '../../libs/base/src/labels.js';
import * as retryAfter from '../../libs/base/src/retry-after.js';
import * as runService from '../../libs/base/src/run-service.js';
import * as card from '../../libs/card/src/card.js';
import * as signedCard from '../../libs/card/src/signature/signed-card.js';
import * as policySchema from '../../libs/config/src/policy/schema.js';
import * as manifest from '../../libs/discovery/src/formats/manifest.js';
import * as markdown from '../../libs/discovery/src/formats/markdown.js';
import * as parseJson from '../../libs/discovery/src/formats/parse-json.js';
import * as documents from '../../libs/discovery/src/limits.js';
import * as target from '../../libs/discovery/src/target.js';
import * as egress from '../../libs/egress/src/egress.js';
import * as resolver from '../../libs/egress/src/guard/resolver.js';
import * as redirect from '../../libs/egress/src/http/redirect.js';
import * as budget from '../../libs/egress/src/pacing/budget.js';
import * as pauses from '../../libs/egress/src/pacing/pauses.js';
import * as robots from '../../libs/egress/src/robots/robots.js';
import * as checkSignature from '../../libs/inspect/src/check-signature.js';
import * as observe from '../../libs/inspect/src/observe.js';
import * as probeInterfaces from '../../libs/inspect/src/probe-interfaces.js';
import * as sharedManifests from '../../libs/inspect/src/shared-manifests.js';
import * as headroom from '../../libs/intake/src/headroom.js';
import * as importRecord from '../../libs/intake/src/imports/import.js';
import * as importCrawls from '../../libs/intake/src/imports/import-crawls.js';
import * as importDraft from '../../libs/intake/src/imports/import-draft.js';
import * as imports from '../../libs/intake/src/imports/imports.js';
import * as progress from '../../libs/intake/src/imports/progress.js';
import * as listInput from '../../libs/intake/src/lists/input.js';
import * as jsonList from '../../libs/intake/src/lists/json-list.js';
import * as layout from '../../libs/intake/src/lists/layout.js';
import * as readList from '../../libs/intake/src/lists/read-list.js';
import * as knownTargets from '../../libs/intake/src/recrawls/known-targets.js';
import * as recrawlSchedule from '../../libs/intake/src/recrawls/schedule.js';
import * as awaitedTargets from '../../libs/intake/src/sources/awaited-targets.js';
import * as kinds from '../../libs/intake/src/sources/kinds.js';
import * as readCluster from '../../libs/intake/src/sources/kubernetes/read-cluster.js';
import * as serviceApi from '../../libs/intake/src/sources/kubernetes/service-api.js';
import * as pages from '../../libs/intake/src/sources/pages.js';
import * as removeDeparted from '../../libs/intake/src/sources/remove-departed.js';
import * as sourceFetcher from '../../libs/intake/src/sources/source-fetcher.js';
import * as sourceReads from '../../libs/intake/src/sources/source-reads.js';
import * as reportReader from '../../libs/intake/src/submissions/report-reader.js';
import * as submission from '../../libs/intake/src/submissions/submission.js';
import * as submissionCrawls from '../../libs/intake/src/submissions/submission-crawls.js';
import * as submissions from '../../libs/intake/src/submissions/submissions.js';
import * as outageWatch from '../../libs/monitor/src/outage-watch.js';
import * as rechecks from '../../libs/monitor/src/rechecks.js';
import * as silentHosts from '../../libs/monitor/src/silent-hosts.js';
import * as testMessageSender from '../../libs/monitor/src/test-message-sender.js';
import * as testMessages from '../../libs/monitor/src/test-messages.js';
import * as agentOperations from '../../libs/operations/src/agents.js';
import * as parameters from '../../libs/operations/src/parameters.js';
import * as searchOperation from '../../libs/operations/src/search.js';
import * as teamOperations from '../../libs/operations/src/teams.js';
import * as backlogRunner from '../../libs/queue/src/backlog-runner.js';
import * as leases from '../../libs/queue/src/leases.js';
import * as census from '../../libs/registry/src/census.js';
import * as changeSet from '../../libs/registry/src/change-set.js';
import * as damping from '../../libs/registry/src/damping.js';
import * as eventFeed from '../../libs/registry/src/events/event-feed.js';
import * as healthRecord from '../../libs/registry/src/health-record.js';
import * as history from '../../libs/registry/src/history.js';
import * as redirects from '../../libs/registry/src/redirects.js';
import * as checkSchedule from '../../libs/registry/src/schedule.js';
import * as secondHand from '../../libs/registry/src/second-hand.js';
import * as agentTable from '../../libs/search/src/agents/agent-table.js';
import * as indexedAgent from '../../libs/search/src/agents/indexed-agent.js';
import * as encoderHost from '../../libs/search/src/embedding/encoder-host.js';
import * as layers from '../../libs/search/src/embedding/threads/layers.js';
import * as filters from '../../libs/search/src/filters.js';
import * as taughtNeeds from '../../libs/search/src/needs/taught-needs.js';
import * as unmetNeeds from '../../libs/search/src/needs/unmet-needs.js';
import * as paging from '../../libs/search/src/query/paging.js';
import * as ranking from '../../libs/search/src/query/ranking.js';
import * as searcher from '../../libs/search/src/searcher.js';
import * as vectorFollower from '../../libs/search/src/vector-follower.js';
import * as agentRows from '../../libs/search/src/words/agent-rows.js';
import * as rowTexts from '../../libs/search/src/words/row-texts.js';
import * as wordStarts from '../../libs/search/src/words/word-starts.js';
import * as attempt from '../../libs/webhooks/src/attempt.js';
import * as hold from '../../libs/webhooks/src/chat/hold.js';
import * as webhookMessage from '../../libs/webhooks/src/message.js';
import * as receiver from '../../libs/webhooks/src/receiver.js';
import * as webhooks from '../../libs/webhooks/src/webhooks.js';
import { PURPOSES } from '../../libs/egress/src/visit.js';
import { blocks, table } from './markdown.js';
import { count, days, duration, percent, seconds, size, waits } from './quantities.js';

const crawl = documents.limitsOf();

const SECTIONS = [
  {
    title: 'Requests to the registry',
    about:
      'A client is an IPv4 address or an IPv6 /64. Rates, and the quotas for callers without a key, are [settings](settings.md).',
    rows: {
      'A JSON body': `${size(body.MAX_BODY_BYTES)} and ${count(body.MAX_VALUES)} values, besides those of a pasted card`,
      "A request's address and headers": `${size(startApi.MAX_HEADER_BYTES)}`,
      'A page of a list': `${count(parameters.DEFAULT_PAGE_SIZE)} items by default, ${count(parameters.MAX_PAGE_SIZE)} at most`,
      '`wait`': `${seconds(parameters.MAX_WAIT_SECONDS)}`,
      'Replies that wait for slow readers': `${size(server.MAX_UNSENT_BYTES)} in one api; then the connections of the oldest are closed`,
      'Event streams': `${count(eventsController.MAX_STREAMS)} in one api, ${count(eventsController.MAX_STREAMS_PER_CLIENT)} for one client`,
      'An agent in a list or a report': `Shortened past ${count(agentOperations.MAX_ITEM_CHARS)} characters`,
      'An MCP result': `Shortened past ${count(toolbox.BUDGET_CHARS)} characters, or ${count(toolbox.ITEM_BUDGET_CHARS)} for each item of a longer page`,
      'A2A tasks that one api keeps': `${size(recentTasks.BYTES_PER_MINUTE)} a minute, compressed, and as much again for callers with a key. Past that, a task is answered but not kept`,
      'Wrong keys': `As many a minute as writes. Past that, an admin token of under ${count(authenticator.UNGUESSABLE_LENGTH)} characters is refused too, unless that client has used it before`,
      'A change to keys, teams, blocks or robots.txt overrides': `Reaches every process within ${duration(cached.BRIEF_CACHE_MS)}`,
      "A clock's difference from an access token's times": `${seconds(provider.CLOCK_TOLERANCE_SECONDS)}`,
      "The identity provider's keys": `Read every ${duration(provider.READ_EVERY_MS)}, and when a token fits none of them`,
      'Stopping an api or a worker': `It exits with 1 if it has not finished after ${duration(runService.STOP_DEADLINE_MS)}. A worker gives its work ${duration(backlogRunner.GRACE_MS)} before handing it back`,
      "A dead worker's work": `Taken over within ${duration(leases.LEASE_MS)}`,
    },
  },
  {
    title: 'Search',
    rows: {
      '`q`': `${count(searchOperation.MAX_QUERY_CHARS)} characters. A model reads the first ${count(layers.MAX_TOKENS)} tokens of any text`,
      'Values in one filter': `${count(filters.MAX_LIST_LENGTH)}`,
      'Results with `q`': `The best ${count(ranking.MAX_RANKED_RESULTS)}. Those that changes push out between pages are still shown, up to ${count(paging.MAX_RESULTS_OVER_PAGES)} in all`,
      'A result': `Shortened past ${count(indexedAgent.MAX_ITEM_CHARS)} characters`,
      'Its matched skills': `${count(ranking.MAX_MATCHED_SKILLS)}, each with ${count(indexedAgent.MAX_TEXT_CHARS)} characters of description and ${count(indexedAgent.MAX_TAGS_SHOWN)} tags`,
      'Its card, with `include=card`': `${count(searchOperation.MAX_CARD_CHARS)} characters`,
      'A facet': `${count(searchOperation.MAX_FACET_VALUES)} values, of up to ${count(agentTable.MAX_FACET_VALUE_CHARS)} characters`,
      'What is indexed of a card': `${count(rowTexts.MAX_ROW_CHARS)} characters of its description and of each skill, ${count(rowTexts.MAX_SKILL_CHARS_PER_CARD)} shared evenly among its skills, and ${count(filters.MAX_TAGS)} tags of each`,
      'Skills that count in full': `${count(agentRows.MAX_SKILLS_AT_FULL_CREDIT)} that bring new words. With more, each is still found but counts for less`,
      'The start of a word': `Finds the word from ${count(wordStarts.START_LENGTH)} letters on`,
      'Searches that wait for the encoder': `${count(searcher.MAX_QUEUED)}; further ones are ranked by keywords`,
      'A submission with `wait`': `Waits up to ${duration(vectorFollower.MAX_WAIT_MS)} more for its agents to be embedded`,
      'A model that cannot be had': `Tried again, up to ${duration(encoderHost.LONGEST_RETRY_MS)} apart`,
      'Taught needs': `${count(taughtNeeds.MAX_NEEDS_OF_AN_AGENT)} for an agent, of ${count(taughtNeeds.MAX_NEED_CHARS)} characters`,
      'Unmet needs': `${count(unmetNeeds.MAX_ROWS)} daily counts; then the smallest give way`,
    },
  },
  {
    title: 'Cards and crawls',
    about: 'A finding says when a card or a crawl is cut short.',
    rows: {
      'A card': `${size(card.MAX_CARD_BYTES)}, ${count(card.MAX_CARD_DEPTH)} levels of nesting, ${count(card.MAX_SKILLS)} skills and ${count(card.MAX_INTERFACES)} interfaces, of which ${count(probeInterfaces.MAX_INTERFACES_PROBED)} are probed`,
      'Its signatures': `The first ${count(signedCard.MAX_SIGNATURES)}, with key sets of ${size(checkSignature.MAX_KEY_SET_BYTES)}`,
      'A target or other URL': `${count(target.MAX_TARGET_LENGTH)} characters and ${count(redirect.MAX_REDIRECTS)} redirects`,
      'robots.txt': `The first ${size(robots.MAX_ROBOTS_BYTES)}, kept for ${duration(robots.MAX_AGE_MS)}`,
      'A manifest': `${size(documents.MAX_MANIFEST_BYTES)}, ${count(parseJson.MAX_VALUES)} values and ${count(manifest.MAX_ENTRIES)} entries; manifests inside it ${count(manifest.MAX_NESTING)} deep`,
      'A page, llms.txt, SKILL.md or skills index': `The first ${size(documents.MAX_TEXT_BYTES)}; of a text file, the first ${count(markdown.MAX_MENTIONS)} addresses`,
      "One crawl's documents": `${size(crawl.heldBytes)}, ${count(crawl.manifests)} linked manifests and ${count(crawl.textDocuments)} text files; ${count(crawl.depth)} in a chain`,
      'Its links': `${count(crawl.linksPerDocument)} in a document and ${count(crawl.links)} in all. Both rise with \`ROLLCALL_MAX_CARDS_PER_SITE\``,
      'Its other hosts': `${count(crawl.hostsPerSite)} of one site, ${count(crawl.hosts)} in all`,
      'Its dead links to another site': `${count(crawl.deadLinksPerSite)} more than that site's working ones`,
      'Its report': `${count(reportReader.MAX_FINDINGS)} findings, ${count(documents.MAX_FETCH_RECORDS)} fetches and ${size(submission.MAX_KEPT_CARD_BYTES)} of cards`,
      'A repeated submission': `Gets the first one's result for ${seconds(submissions.REPEAT_WINDOW_SECONDS)}, or a check interval if that is shorter. A refresh, or a result with no agent or any failure, for ${seconds(submissions.SHORT_REPEAT_WINDOW_SECONDS)}`,
      'A pause that a submission waits out': `${duration(submissionCrawls.MAX_PAUSE_MS)}; a longer one ends the report`,
      'Second-hand agents, listed without a key': `${percent(secondHand.SHARE)} of a site's quota. These are copies of its other cards, and cards that an open redirect fetches from another site`,
    },
  },
  {
    title: 'Checks',
    about:
      "The interval and each host's rate are [settings](settings.md), and can be set by prefix in the [policy file](policy.md). Listing an agent takes three requests, and a recheck two.",
    rows: {
      'A request': `${duration(egress.TIMEOUT_MS)}, of which DNS may take ${duration(resolver.PATIENCE_MS)}`,
      'A check of a host that is known to sleep': `${duration(rechecks.SLEEPER_TIMEOUT_MS)}. That is remembered for ${duration(healthRecord.SLEEPER_KNOWN_MS)}`,
      'Leaving search': `After ${count(damping.FAILURES_TO_LEAVE)} failed checks in a row, each retried within ${duration(checkSchedule.RETRY_MS)}. Timeouts must also have lasted ${duration(healthRecord.WAKING_MS)}`,
      'Server errors, as while a service starts': `Retried quickly for ${duration(checkSchedule.STARTING_MS)}`,
      'An unsteady agent': `Fails ${count(damping.UNSTEADY_FAILURES)} checks in ${count(damping.UNSTEADY_WINDOW)}, and is out until it passes ${count(damping.PASSES_TO_SETTLE)} in a row`,
      "A failing agent's next check": `After ${percent(checkSchedule.OUTAGE_SHARE)} of its outage so far: at least the interval, and at least daily`,
      "A card's cache headers": 'May delay reading it, though it is read daily, but never delay the probe',
      'An edit to an inline card': `Shows within an interval and ${duration(sharedManifests.SMALL_ANSWER_SHARE_MS)}. A manifest download of over ${size(sharedManifests.SMALL_ANSWER_BYTES)} is reused for half an interval`,
      'A signature': `Checked when its card is new, changed or submitted, and daily; after ${duration(observe.KEY_SET_RETRY_MS)} if its key set could not be reached`,
      'A burst of requests to one host': `${count(budget.BURST)}`,
      'A pause': `As long as \`Retry-After\` says, up to ${duration(retryAfter.MAX_PAUSE_MS)}. A 429 without it gets ${duration(pauses.DEFAULT_PAUSE_MS)} to twice that`,
      'A pause of a whole host': `After ${count(pauses.BROAD_REFUSALS)} of its agents or addresses ask in a row: ${duration(pauses.FIRST_HOST_PAUSE_MS)}, doubled by each further refusal up to what was asked`,
      'An outage of our own network': `Assumed if ${percent(silentHosts.SILENT_SHARE)} of up to ${count(outageWatch.SAMPLE_SIZE)} recent hosts, and at least ${count(silentHosts.MIN_SILENT)}, are silent; for ${duration(outageWatch.LONGEST_OUTAGE_MS)} at most. With fewer hosts, none may answer and there must be a second sign, such as silent DNS`,
      'A permanent redirect to a card with another name and other endpoints': `Taken for a temporary one for ${duration(redirects.DOUBT_MS)}`,
      'Removal of a card that is missing': `After ${duration(healthRecord.MISSING_LIMIT_MS)}`,
      'Removal of a card that is unreadable': `After ${duration(healthRecord.UNREADABLE_LIMIT_MS)}`,
      'A test message': `${count(policySchema.MAX_TEST_MESSAGE_LENGTH)} characters, and ${duration(PURPOSES.message.timeoutMs)} to answer. One that found no connection or got a 429 is sent again after ${seconds(testMessageSender.UNSENT_RETRY_SECONDS)}`,
      'Its reply': `Confirms the interface for ${days(testMessages.RESULT_KEPT_DAYS)} at most`,
      'Test messages of one owner': `${count(testMessages.MAX_PER_OWNER)}`,
    },
  },
  {
    title: 'Imports, sources and recrawls',
    rows: {
      'A list': `${count(importRecord.MAX_IMPORT_TARGETS)} distinct targets, ${count(importDraft.MAX_ENTRIES)} entries, ${count(listInput.MAX_LINES)} lines and ${size(listInput.MAX_LIST_BYTES)}. Past any of these it is refused whole`,
      'A line; a JSON item': `${size(listInput.MAX_LINE_LENGTH)}; ${size(jsonList.MAX_ITEM_BYTES)}`,
      "A CSV's title and header": `${count(layout.MAX_TITLE_ROWS)} rows. Its column of targets is chosen by the first ${count(readList.SAMPLE_LINES)} lines`,
      "An import's crawls at once": `${count(progress.CRAWLS_PER_IMPORT)}, and ${count(progress.CRAWLS_PER_HOST)} on one host. While a check is over ${seconds(headroom.OVERDUE_SECONDS)} overdue, a worker starts ${count(headroom.CRAWLS_WHILE_YIELDING)} for imports and as many for recrawls`,
      'A site that asks an import for a pause': `Tried ${count(importCrawls.MAX_DEFERRALS)} more times. After that, or if the pause is over ${duration(importCrawls.MAX_DEFERRAL_MS)}, it counts as failed until the pause ends`,
      'A source': `${count(pages.MAX_PAGES)} pages or ${count(kinds.MAX_MANIFESTS)} manifests, and ${duration(sourceFetcher.BODY_TIMEOUT_MS)} for a download`,
      'A read of a cluster': `A watch of ${seconds(serviceApi.WATCH.seconds)}. Services are listed after a change and every ${duration(readCluster.CURSOR_LIFE_MS)}, in up to ${count(serviceApi.MAX_PAGES)} pages of ${count(serviceApi.PAGE.size)}`,
      'A Service with no agent yet': `Tried again after ${percent(awaitedTargets.SHARE_OF_AGE)} of the time that it has been listed, and at least every ${seconds(awaitedTargets.MAX_WAIT_SECONDS)}. When many wait, the newest go first`,
      'A read that fails or is held': `Repeated after ${seconds(sourceReads.RETRY_SECONDS)}, if that is sooner than its interval`,
      "A source's removals, while a new target cannot be read": `Wait up to ${duration(removeDeparted.SHORT_WAIT_MS)}, or ${duration(removeDeparted.LONG_WAIT_MS)} for agents on its host or a subdomain. It may be one of them under another spelling`,
      'A target that cannot be read': `Tried ${count(recrawlSchedule.MAX_RETRIES)} more times: after ${duration(recrawlSchedule.FIRST_RETRY_MS)}, then ${count(recrawlSchedule.RETRY_GROWTH)} times as long each time. A pause or a fault of the registry never ends the retries`,
      'A target that leads to no agent': `Each recrawl doubles its interval, up to ${count(recrawlSchedule.MAX_STRETCH)} times the usual. It is dropped after ${count(recrawlSchedule.MAX_BARREN_CRAWLS)} in a row, unless a source lists it or it once had an agent`,
      'Recrawled targets of callers without a key': `${count(knownTargets.MAX_UNKEYED_TARGETS_PER_SITE)} for a site and ${count(knownTargets.MAX_UNKEYED_TARGETS)} in all. Those without an agent give way first`,
    },
  },
  {
    title: 'Owners, teams and webhooks',
    rows: {
      'Pending claims': `${count(claims.MAX_PENDING_PER_CLIENT)} for a client without a key, ${count(claims.MAX_PENDING)} in all`,
      "A claim's proof": `A file of ${size(proof.MAX_FILE_BYTES)}. Looked for after ${duration(claims.FIRST_LOOK_MS)} at first, and once verified every ${count(claimChecks.INTERVALS_PER_RECHECK)} check intervals`,
      'A verified claim': `Outlasts ${count(claimChecks.RECHECKS_WHEN_ABSENT)} looks in a row that find its proof gone, and ends after ${count(claimChecks.RECHECKS_WHEN_UNKNOWN)} that get no answer`,
      'Labels of an agent': `${count(labels.MAX_LABELS)}`,
      'Groups or prefixes of a team': `${count(teamOperations.MAX_ITEMS)}`,
      'Webhooks of an owner or a team': `${count(webhooks.MAX_PER_OWNER)}`,
      'A delivery': `${duration(PURPOSES.webhook.timeoutMs)} to answer with a 2xx. Redirects are not followed`,
      'The waits between its tries': `${waits(attempt.RETRY_SECONDS)}. Then the webhook is disabled`,
      'A replaced secret': `Signs too for ${duration(webhookMessage.ROTATION_OVERLAP_MS)}`,
      'A burst of changes on one site, in a chat': `The first goes out at once. Further ones are told together after ${duration(hold.FIRST_HOLD_MS)}, then a tenth, a third and a whole check interval, taken as ${duration(hold.MIN_INTERVAL_MS)} to ${duration(hold.MAX_INTERVAL_MS)}`,
    },
  },
  {
    title: 'What is kept',
    about:
      "Postgres holds all of it, and workers do the deleting, so nothing expires while none runs. Of an endpoint's answers only the verdict is stored. The admin token and the policy file's credentials are never in the database.",
    rows: {
      'An agent, with its taught needs and aliases': `While listed, and ${days(redirects.RETURN_DAYS)} after its card is lost`,
      'An agent that was deleted, blocked or dropped by its source':
        'For good, so that no crawl lists it again',
      "An agent's card, byte for byte": `The last ${count(changeSet.VERSIONS_KEPT)} versions`,
      'Its checks': `The last ${count(history.CHECKS_KEPT)}; uptime and latency for ${duration(history.HISTORY_MS)}`,
      Events: `${days(eventFeed.KEPT_DAYS)}; the one that listed an agent, while it is listed`,
      'Reports, with their pasted cards': `${duration(submissions.KEPT_MS)}`,
      "An import's counts, failures and rejected lines": `${days(imports.KEPT_DAYS)} after it ends`,
      "The A2A tasks of Rollcall's own agent": `${seconds(recentTasks.KEPT_SECONDS)}, without the caller's message`,
      Searches: 'Not at all, unless `ROLLCALL_KEEP_SEARCH_DAYS` keeps unmet needs',
      'The address of a caller without a key': 'While its submission is unfinished or its claim is pending',
      'A claim': `${duration(claims.PENDING_MS)} while pending; then until its proof lapses. Its page shows the key for ${duration(claimController.KEY_KEPT_MS)}, in the browser that asked`,
      "A sign-in, with the person's name and groups": `${duration(signIns.SIGN_IN_MS)}. It ends sooner at sign-out, with its key, or when the admin token or issuer that it came from is changed`,
      'Keys, as SHA-256': 'For good, revoked ones included',
      'Webhooks, with their secrets in clear': `Until deleted, each with its last ${count(receiver.LOG_ENTRIES_KEPT)} deliveries`,
      'Teams, pushed cards, sources and blocks': 'Until deleted',
      'Daily counts of the listed agents': `${days(census.KEPT_DAYS)}`,
      'The audit log': `${days(auditLog.KEPT_DAYS)}; of owners' entries, the newest ${count(auditLog.OWNER_ENTRIES_KEPT)}`,
    },
  },
];

export function limits(): string {
  return blocks(
    '# Limits, schedules and retention',
    ...SECTIONS.flatMap(({ title, about, rows }) => [
      `## ${title}`,
      about,
      table(['What', 'Rule'], Object.entries(rows)),
    ]),
  );
}
