/**
 * The Snowball project's English stop list, with the modal verbs that it leaves optional.
 * Its contractions are left out, since the analyser removes those endings first.
 */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `i me my myself we our ours ourselves you your yours yourself yourselves he him his himself she her hers
  herself it its itself they them their theirs themselves what which who whom this that these those am is are
  was were be been being have has had having do does did doing will would shall should can cannot could may
  might must ought a an the and but if or because as until while of at by for with about against between into
  through during before after above below to from up down in out on off over under again further then once
  here there when where why how all any both each few more most other some such no nor not only own same so
  than too very`.split(/\s+/),
);
