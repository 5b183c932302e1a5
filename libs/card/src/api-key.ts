import { Field } from './field.js';
import { MAX_SCHEMES } from './limits.js';
import { parseDocument } from './parse.js';
import { unwrapScheme } from './profile/auth.js';

export interface ApiKeyPlace {
  /** `header`, `query` or `cookie` in a valid card. */
  location: string;
  name: string;
}

/** Where a card's first API key scheme wants the key, in any generation's layout. */
export function apiKeyPlace(source: Uint8Array | string): ApiKeyPlace | undefined {
  const parsed = parseDocument(source);
  const schemes = new Field(parsed.ok ? parsed.value : undefined).get('securitySchemes').children();
  const body = schemes
    .slice(0, MAX_SCHEMES)
    .map(unwrapScheme)
    .find(({ type }) => type === 'apiKey')?.body;
  return (
    body && { location: body.first('in', 'location').text().toLowerCase(), name: body.get('name').text() }
  );
}
