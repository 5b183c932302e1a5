// A need's frame asks for an agent, and says nothing of which: "find an agent that can…". It would drown a short need.

const anyOf = (words: string) => `(?:${words.trim().split(/\s+/).join('|').replaceAll('_', '\\s+')})`;

// English, German, Spanish and French share these patterns. An underscore stands for a space.
const ASKING = anyOf(`
  hi hello hey please can could would do does you i we i['’]m i['’]d am are is there have got know of need want like to
  looking searching search look for find get show give list recommend suggest help me us which what who['’]s what['’]s
  where how_(?:do|can)_i_find tell_me locate j['’]ai besoin d['’]un
  (?:the|my|our)_user_(?:needs|wants) discover (?:connect|route|direct)_me_(?:to|with) put_me_in_touch_with (?:the|this)_registry
  a an the any another some all(?=_agents) one_of your best good right suitable working available ai a2a a2a-compatible
  bitte ich wir brauchen? suchen? finden? zeige? mir uns gibt es nach welche[rns]? eine?[nm]? den ki
  por favor necesito quiero busc[oa] buscar encuentra encuéntrame búscame hay existe qu[eé] cuál una? algún el
  je cherche trouve moi quel`);
const AGENT = anyOf(`agents? agenten agentes?`);
const HELPER = anyOf(
  `${AGENT} bots? assistants? tools? services? someone somebody something anyone anything`,
);
const AT_HAND = anyOf(`available here out_there in_(?:the|this|your)_registry`);
const ABLE = anyOf(
  `can could will would should (?:is|are)_(?:able_to|capable_of) knows?_how_to kann pueda?n? puede peut`,
);
const HELPS = `(?:helps?(?:\\s+(?:me|us))?(?:\\s+(?:with|to))?|handles?|supports|speciali[sz](?:es?|ing)\\s+in|lets\\s+(?:me|us)|me\\s+ayude\\s+(?:a|con))`;
const LINK = anyOf(`that which who to for able_to capable_of der f[üu]r zu[mr] que para qui pour`);
const THIS = anyOf(`this that it the_following das dies esto`);

const WHO_CAN = `(?:\\s+${AT_HAND})?[,.]?\\s+(?:(?:(?:that|which|who|it|der|que|qui)\\s+)?${ABLE}|${LINK})(?:\\s+${HELPS})?(?:…|\\.{3}|(?=[\\s:]))`;
const COLON = `(?:\\s+(?:do|${THIS}|task|job|need))*\\s*:`;
const OPENING = `^[¿¡]?(?:${ASKING}[,.!]?\\s+){1,12}`;
/** As in "I need a payroll agent". A user agent is something else. */
const OPENING_WITH_ARTICLE = `${OPENING}(?<=\\s(?:an?|the)\\s)(?!user\\s)`;

/** Each is cut out in turn. */
const FRAMES = [
  `(?<!\\s)(?:[,.?!]\\s*(?:thanks|thank\\s+you)|,?\\s+please|\\s+for\\s+me){1,3}[.?!]?$`,
  `${OPENING}${AGENT}\\s+(?:with|does|[-–—]|(?:should|can|do)\\s+(?:i|we)\\s+use\\s+(?:for|to))\\s`,
  `${OPENING}${HELPER}(?:(?:${WHO_CAN})?${COLON}|${WHO_CAN}|\\s+${HELPS}\\s)`,
  `^(?:(?:which|what)\\s+agent|(?:can|could|does)\\s+(?:an(?:y)?\\s+agent|someone|anyone))\\s(?:${HELPS}\\s)?`,
  `^${AGENT}${WHO_CAN}(?:${COLON})?`,
  `${OPENING_WITH_ARTICLE}(?=.+\\sagent[.?!]?$)|\\sagent[.?!]?$(?<=${OPENING_WITH_ARTICLE}.+\\sagent[.?!]?)`,
  `^who(?:\\s+${ABLE}(?:\\s+${HELPS})?|\\s+${HELPS})(?:${COLON}|\\s)`,
  `[,.?:;–—-]\\s(?:${ASKING}\\s+){1,6}${HELPER}${WHO_CAN}(?:\\s+do)?(?:\\s+${THIS})?[.?]?$`,
  `^(?:please,?\\s+|(?:can|could)\\s+you\\s+|help\\s+me\\s+(?:to\\s+)?|i\\s+need\\s+help\\s+(?:with|to)\\s+|(?:(?:i|we)(?:\\s+(?:want|need|would\\s+like)|['’]d\\s+like)|the\\s+user\\s+(?:wants|needs))\\s+to\\s+){1,3}`,
  '(?:[をが]?できる|[をに]?(?:して|手伝って)くれる|のための|に対応(?:した|できる)|用?の)?(?:AI)?エージェント(?:を(?:探|教え|見つけ|紹介)|[はが](?:あり|ある|い|欲し|ほし|必要)).{0,12}$',
  '^(?:哪[个個]|(?:我需要|我想要|有没有|有沒有)一?[个個]?)(?:智能体|智能體|代理|助手)(?:可以|能够?|来|來)',
  '^(?:请|請)?(?:帮我|幫我|给我|我想|我要|我需要|有没有|有沒有)(?:找|推荐)?(?:一?[个個])?(?:能够?|可以)?(?=.+(?:智能体|智能體|代理|助手)[吗嗎]?[?？。]?$)|的(?:智能体|智能體|代理|助手)[吗嗎]?[?？。]?$',
  '(?:\\s?수 있는|[을를] 위한|\\s?해\\s?주는)?\\s?에이전트[를가는]?\\s?(?:찾|있|추천|알려|필요).{0,10}$',
].map((pattern) => new RegExp(pattern, 'giu'));

/** A frame may bring the closing mark and quotation marks, so no need keeps them. */
const CLOSING_MARK = /(?<![.?!。？！])[.?!。？！]+$/u;
const QUOTED = /^["“](?!.*["“”].)(.+)["”]$/su;

/** A text that is nothing but a frame is what is sought, and stays. */
export function withoutFrame(need: string): string {
  const rest = FRAMES.reduce((text, frame) => text.replace(frame, '').trim(), need)
    .replace(CLOSING_MARK, '')
    .replace(QUOTED, '$1');
  return /[\p{L}\p{N}]/u.test(rest) ? rest : need;
}
