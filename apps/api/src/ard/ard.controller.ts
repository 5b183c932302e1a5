import { Controller, Get, HttpCode, Post, Req, Res } from '@nestjs/common';
import type { NodeRequest, NodeResponse } from '@nestjs/platform-node';
import { Problem } from '@app/base';
import { inCurrentSpelling } from '@app/discovery';
import { Sources } from '@app/intake';
import {
  type OperationRequest,
  GetAgent,
  ListAgents,
  type OutputOf,
  parseInput,
  SearchAgents,
} from '@app/operations';
import type { Agent } from '@app/registry';
import { sendCacheable } from '../http/cacheable.js';
import { Serves } from '../http/serves.js';
import { RestCall } from '../rest/rest-call.js';
import { agentIdIn, entryOf, publisherIn, urn } from './entry.js';
import { errorOf } from './error.js';
import { FACET_LIMIT, facetOf } from './facets.js';
import { inListTerms, inSearchTerms, invalid, listParameters, searchParameters } from './filters.js';
import { referralTo } from './referral.js';
import { ARD_PATH, EXPLORE, LIST, RETRIEVE, SEARCH } from './routes.js';
import { errorSchema } from './schemas.js';

const NOTES = { failure: { schema: errorSchema, of: errorOf } };

/** The registry API of Agentic Resource Discovery. */
@Controller(ARD_PATH)
export class ArdController {
  constructor(
    private readonly searchAgents: SearchAgents,
    private readonly listAgents: ListAgents,
    private readonly getAgent: GetAgent,
    private readonly sources: Sources,
  ) {}

  @Post('search')
  @HttpCode(200)
  @Serves(SEARCH, NOTES)
  async search(@RestCall() call: OperationRequest): Promise<OutputOf<typeof SEARCH>> {
    const {
      query,
      federation,
      pageSize: limit,
      pageToken: cursor,
    } = parseInput(SEARCH.spec.input, call.input);
    const parameters = searchParameters(query);
    const found =
      parameters &&
      (await this.searchAgents
        .run({ ...call, input: { ...parameters, limit, cursor } })
        .catch(inSearchTerms));
    const publicUrl = call.caller.registryUrl;
    const source = `${publicUrl}${ARD_PATH}`;
    return {
      results: (found?.items ?? []).map((item) =>
        Object.assign(entryOf(item, item.matchedSkills, publicUrl), {
          score: Math.round(item.score * 100),
          source,
        }),
      ),
      referrals:
        federation === 'referrals'
          ? (await this.sources.referrals(call.caller.viewer)).map(referralTo)
          : undefined,
      pageToken: found?.nextCursor ?? undefined,
    };
  }

  @Post('explore')
  @HttpCode(200)
  @Serves(EXPLORE, NOTES)
  async explore(@RestCall() call: OperationRequest): Promise<OutputOf<typeof EXPLORE>> {
    const { query, resultType } = parseInput(EXPLORE.spec.input, call.input);
    const parameters = searchParameters(query);
    const input = { ...parameters, facets: true, facetLimit: FACET_LIMIT, limit: 1 };
    const found = parameters && (await this.searchAgents.run({ ...call, input }).catch(inSearchTerms));
    const facets = resultType.facets.map((facet) => [facet.field, facetOf(facet, found)] as const);
    return { resultType: 'facets', facets: Object.fromEntries(facets) };
  }

  @Get('agents')
  @Serves(LIST, NOTES)
  async list(@RestCall() call: OperationRequest): Promise<OutputOf<typeof LIST>> {
    const { filter, pageSize: limit, pageToken: cursor } = parseInput(LIST.spec.input, call.input);
    const parameters = listParameters(filter);
    if (!parameters) return { items: [], total: 0 };
    const { items, total, nextCursor } = await this.listAgents
      .run({
        ...call,
        input: { ...parameters, limit, cursor },
      })
      .catch(inListTerms);
    const publicUrl = call.caller.registryUrl;
    return {
      items: items.map((agent) => entryOf(agent, agent.skills, publicUrl)),
      total,
      pageToken: nextCursor ?? undefined,
    };
  }

  @Get('agents/:identifier')
  @Serves(RETRIEVE, { ...NOTES, statuses: { 304: 'The entry has not changed.' } })
  async retrieve(
    @RestCall() call: OperationRequest,
    @Req() request: NodeRequest,
    @Res() response: NodeResponse,
  ) {
    const identifier = inCurrentSpelling(parseInput(RETRIEVE.spec.input, call.input).identifier);
    const publicUrl = call.caller.registryUrl;
    // One that we assigned stays good after the publisher gives its own.
    const entry = (await this.candidates(identifier, call))
      .map((agent) => ({
        entry: entryOf(agent, agent.skills, publicUrl),
        assigned: urn(agent.host, 'a2a', agent.id),
      }))
      .findLast((found) => found.entry.identifier === identifier || found.assigned === identifier)?.entry;
    if (!entry) {
      const [detail, fix] = ['No entry has this identifier.', 'Search or list for the current one.'];
      throw new Problem({ status: 404, code: 'entry-not-found', detail, fix });
    }
    sendCacheable(request, response, entry, 'private, max-age=60');
  }

  private async candidates(identifier: string, call: OperationRequest): Promise<Agent[]> {
    const publisher = publisherIn(identifier);
    if (!publisher) throw invalid('This is no identifier.', 'Give one of the form urn:air:example.com:name.');
    const id = agentIdIn(identifier);
    if (!id)
      return (
        await this.listAgents.run({ ...call, input: { identifier, anyDomain: publisher } }).catch(inListTerms)
      ).items;
    try {
      return [await this.getAgent.run({ ...call, input: { id } })];
    } catch (error) {
      if (error instanceof Problem && error.status === 404) return [];
      throw error;
    }
  }
}
