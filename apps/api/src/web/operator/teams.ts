import { Problem } from '@app/base';
import { DeleteTeam, GetTeam, ListTeams, PutTeam } from '@app/operations';
import { SEEN_BY } from '../components/status.js';
import { literal, phrase } from '../components/text.js';
import { action } from '../console/action.js';
import { choice, lines, text } from '../console/fields.js';
import { buttons, pagedTable } from '../console/tables.js';
import { html } from '../html.js';
import { searchHref } from '../links.js';
import { consoleScreen, knownTeams } from './frame.js';

const PATH = '/operator/teams';

const FIELDS = {
  prefixes: lines('URL prefixes', {
    placeholder: 'https://agents.example.com/logistics',
    hint: "One on each line. An agent belongs to the team with the longest prefix of its card's URL.",
  }),
  groups: lines('Groups', {
    hint: "One on each line: the identity provider's groups whose people are members.",
  }),
  visibility: choice('Who sees its agents', SEEN_BY),
};

export const AddTeam = action({
  path: `${PATH}/new`,
  runs: PutTeam,
  title: 'Add a team',
  button: 'Add the team',
  fields: { name: text('Name', { required: true, placeholder: 'logistics' }), ...FIELDS },
  // The operation would replace a team of that name, with its prefixes and members.
  async input(given, context) {
    if (!(await knownTeams(context)).includes(String(given.name))) return given;
    const [detail, fix] = ['A team has this name already.', 'Choose another name, or edit that team.'];
    throw new Problem({ status: 409, code: 'team-exists', detail, fix });
  },
  back: PATH,
  done: ({ name }) => `The team ${name} was added.`,
});

const Edit = action({
  path: `${PATH}/:name/edit`,
  runs: PutTeam,
  title: 'Edit a team',
  button: 'Save',
  fields: FIELDS,
  async prepare(context) {
    const { name, prefixes, groups, visibility } = await context.run(GetTeam, context.params);
    return {
      about: html`<p class="intro">${name}</p>`,
      values: { prefixes: prefixes.join('\n'), groups: groups.join('\n'), visibility },
    };
  },
  back: PATH,
  done: ({ name }) => `The team ${name} was saved.`,
});

const Delete = action({
  path: `${PATH}/:name/delete`,
  runs: DeleteTeam,
  title: 'Delete this team?',
  button: 'Delete the team',
  destroys: true,
  prepare: async (context) => ({
    about: html`<p>
      The keys of <b>${(await context.run(GetTeam, context.params)).name}</b> are revoked. Its webhooks, test
      messages and pushed cards are deleted. Its other agents stay listed, and those that are hidden stay
      hidden.
    </p>`,
  }),
  back: PATH,
  done: 'The team was deleted.',
});

const All = consoleScreen(PATH, 'admin', async (context) => ({
  title: 'Teams',
  offers: [AddTeam.button(context, {}, 'Add a team')],
  content: pagedTable(context, await context.run(ListTeams), {
    label: 'Teams',
    none: 'There are none. A team looks after the agents under its URL prefixes.',
    columns: {
      Team: ({ name }) => html`<a href="${searchHref(['team', name], ['status', 'all'])}">${name}</a>`,
      Prefixes: ({ prefixes }) => prefixes.map((prefix) => html`<p>${literal(prefix)}</p>`),
      Groups: ({ groups }) => groups.map((group) => html`<p>${phrase(group)}</p>`),
      'Seen by': ({ visibility }) => SEEN_BY[visibility],
      Actions: ({ name }) =>
        buttons(Edit.button(context, { name }, 'Edit'), Delete.button(context, { name }, 'Delete')),
    },
  }),
}));

export const TEAM_PAGES = [All, AddTeam, Edit, Delete];
