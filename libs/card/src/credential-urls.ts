import { Field } from './field.js';
import type { JsonObject } from './json.js';
import { fold } from './text.js';

/** Where a card's security schemes send a caller for credentials, such as a token URL, in any generation's layout. */
export function credentialUrls(json: JsonObject): string[] {
  return new Field(json)
    .members()
    .filter((member) => fold(member.name()) === 'securityschemes')
    .flatMap(urlsUnder);
}

function urlsUnder(field: Field): string[] {
  const url = /url$/i.test(field.name()) && field.text();
  return url ? [url] : field.children().flatMap(urlsUnder);
}
