import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { MIB } from '@app/units';
import { type Bytes, oversizedList, unreadableList } from './entry.js';

/** Room for a million rows with many columns besides the target's. */
export const MAX_LIST_BYTES = 512 * MIB;
const MAX_LINE_LENGTH = 2 * MIB;
/** Blank lines cost time too, and a gzip file of half a megabyte holds 500 million. */
const MAX_LINES = 10_000_000;
const HEAD_BYTES = 256;
const GZIP_MAGIC = 0x1f8b;

/** The first bytes, and the whole stream with those put back. */
export async function peek(bytes: Bytes): Promise<{ head: Buffer; all: Bytes }> {
  const rest = bytes[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < HEAD_BYTES) {
    const next = await rest.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* all() {
    yield head;
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  return { head: head.subarray(0, HEAD_BYTES), all: all() };
}

/** A file's content, whether or not it is gzipped, up to the limit. */
export async function* unpack(bytes: Bytes): Bytes {
  const { head, all } = await peek(bytes);
  const isGzip = head.length > 1 && head.readUInt16BE() === GZIP_MAGIC;
  let length = 0;
  for await (const chunk of isGzip ? gunzip(all) : all) {
    length += chunk.length;
    if (length > MAX_LIST_BYTES) throw oversizedList(`The list is longer than ${MAX_LIST_BYTES} bytes.`);
    yield chunk;
  }
}

async function* gunzip(bytes: Bytes): Bytes {
  try {
    // A failure on either side reaches the reader, so the callback has nothing to do.
    yield* pipeline(bytes, createGunzip(), () => {});
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.startsWith('Z_')) throw error;
    throw unreadableList('The gzip file is damaged or cut short.', 'Save it again.');
  }
}

export interface Line {
  line: number;
  text: string;
}

/** The lines of UTF-8 text, however they end. Empty ones are only counted. */
export async function* linesOf(bytes: Bytes): AsyncGenerator<Line, undefined> {
  const decoder = new TextDecoder();
  let line = 0;
  let rest = '';
  for await (const chunk of bytes) {
    // A CR at the very end may be the start of CRLF, or of the CRCRLF that a second conversion makes of it.
    const texts = (rest + decoder.decode(chunk, { stream: true })).split(/\r{0,2}\n|\r(?!\r?$)/);
    rest = texts.pop() ?? '';
    for (const text of texts) {
      line += 1;
      if (text !== '') yield { line, text };
    }
    if (line > MAX_LINES) throw oversizedList(`The list has more than ${MAX_LINES} lines.`);
    if (rest.length > MAX_LINE_LENGTH) {
      throw oversizedList(`Line ${line + 1} is longer than ${MAX_LINE_LENGTH} characters.`);
    }
  }
  yield { line: line + 1, text: rest + decoder.decode() };
}
