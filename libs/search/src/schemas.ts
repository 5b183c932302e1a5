import { z } from 'zod';
import { skillSchema } from '@app/card';
import { agentSchema, type Viewer } from '@app/registry';
import { ENCODER_STATES } from './embedding/encoder-host.js';
import { FACETS, type FilterValues } from './filters.js';

/** Every filter that is given must hold. Text is trimmed and not empty. */
export interface SearchQuery extends FilterValues {
  /** Who asks. Without it, only what everyone may see is found. */
  viewer?: Viewer;
  q?: string;
  /** Leaves out the weak fits. */
  fit?: 'good';
  facets?: boolean;
  /** The most values of one facet; 20 by default. */
  facetLimit?: number;
  limit: number;
  cursor?: string;
  /** What goes before the registry's own paths in the results. */
  registryUrl?: string;
}

/** Equal for the pages of one search. */
export function searchKey({
  cursor: _cursor,
  limit: _limit,
  facets: _facets,
  facetLimit: _facetLimit,
  registryUrl: _registryUrl,
  viewer: _viewer,
  ...search
}: SearchQuery): string {
  return JSON.stringify(search, Object.keys(search).sort());
}

const searchModeSchema = z.enum(['hybrid', 'keyword']).describe('How results are ranked.');

const matchedSkillSchema = skillSchema
  .pick({ id: true, name: true, description: true, tags: true })
  .meta({ id: 'MatchedSkill', description: 'A skill in brief: a long description or list of tags is cut.' });

const searchItemSchema = agentSchema
  .omit({ skills: true, findings: true })
  .extend({
    score: z.number().min(0).max(1).describe('How well the agent fits. Results are in this order.'),
    fit: z
      .enum(['good', 'weak'])
      .describe('`good` is safe to act on without a look. `weak` is only the nearest there is.'),
    matchedSkills: z.array(matchedSkillSchema).describe('The skills that fit, best first.'),
    card: z
      .looseObject({})
      .optional()
      .describe('With `include=card`, unless it is over 64 KiB: `call.cardUrl` has any card.'),
  })
  .meta({ id: 'SearchItem' });

const facetNameSchema = z.enum(FACETS.map(({ name }) => name));

const facetsSchema = z
  .record(facetNameSchema, z.array(z.object({ value: z.string(), count: z.int() })))
  .describe(
    'For each filter, its commonest values among the results, each with the `total` that choosing it gives.',
  );

export const searchResultsSchema = z
  .object({
    items: z.array(searchItemSchema),
    total: z.int().describe('Results on all pages; with `q`, the best 200.'),
    good: z.int().describe('How many of those are a good fit.'),
    nextCursor: z.string().nullable(),
    offset: z
      .int()
      .optional()
      .describe('With `facets` and `cursor`: how many results come before this page.'),
    previousCursor: z
      .string()
      .nullable()
      .optional()
      .describe('With `facets` and `cursor`: the cursor of the page before, or null if that is the first.'),
    mode: searchModeSchema,
    facets: facetsSchema.optional(),
    hidden: z
      .int()
      .optional()
      .describe(
        'With `facets` and no `status`: the `total` of the same search among agents that are not working.',
      ),
    hiddenGood: z
      .int()
      .optional()
      .describe('With `q` and no `status`: how many good fits are not working, up to 20.'),
  })
  .meta({ id: 'SearchResults' });

export const searchStatsSchema = z.object({
  mode: searchModeSchema,
  encoder: z
    .enum(ENCODER_STATES)
    .describe('Search is hybrid only while this is `ready`. The log says why a model is `unavailable`.'),
  pending: z.int().describe('Agents that this replica has yet to index, or whose vectors are on their way.'),
});

export type SearchStats = z.infer<typeof searchStatsSchema>;
export type SearchMode = z.infer<typeof searchModeSchema>;
export type MatchedSkill = z.infer<typeof matchedSkillSchema>;
export type SearchItem = z.infer<typeof searchItemSchema>;
export type Facets = z.infer<typeof facetsSchema>;
export type SearchResults = z.infer<typeof searchResultsSchema>;
