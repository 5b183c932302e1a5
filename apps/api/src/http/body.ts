import type { IncomingMessage } from 'node:http';
import getRawBody, { type RawBodyError } from 'raw-body';
import { Problem } from '@app/problem';

/** Room for a card at its own limit of 1 MiB, pasted as escaped text. */
const MAX_BODY_BYTES = 4 * 1024 * 1024;

/** The request's body as text. One past the limit is refused without being read to its end. */
export async function readText(request: IncomingMessage, limit = MAX_BODY_BYTES): Promise<string> {
  try {
    return new TextDecoder().decode(
      await getRawBody(request, { limit, length: request.headers['content-length'] }),
    );
  } catch (error) {
    if ((error as RawBodyError).type !== 'entity.too.large') {
      throw cutShort();
    }
    throw new Problem({
      status: 413,
      code: 'body-too-large',
      detail: `The body is longer than the limit of ${limit} bytes.`,
      fix: 'Send less.',
    });
  }
}

/** The body as a JSON object, whatever its Content-Type says: `curl -d` calls everything a form. */
export async function readJsonObject(request: IncomingMessage): Promise<object> {
  const text = await readText(request);
  const fix = 'Send a JSON object, such as {"target": "example.com"}.';
  let value: unknown;
  try {
    value = JSON.parse(text.trim() || '{}');
  } catch (error) {
    throw badBody(`The body is not JSON: ${(error as SyntaxError).message}.`, fix);
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    throw badBody('The body is not a JSON object.', fix);
  return value;
}

/** The body as it arrives. A reader that stops early leaves the connection open, for the reply. */
export async function* streamBody(request: IncomingMessage): AsyncIterable<Uint8Array> {
  try {
    yield* request.iterator({ destroyOnReturn: false });
  } catch {
    throw cutShort();
  }
}

const cutShort = () => badBody('The body ended before its stated length.', 'Send the request again.');

function badBody(detail: string, fix: string): Problem {
  return new Problem({ status: 400, code: 'body-invalid', detail, fix });
}
