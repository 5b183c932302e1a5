import type { ExampleCall } from './example-call.js';

/** What a terminal or an editor would act on or hide, and the quote that would end a shell's string. */
const ACTIVE = /['\p{C}\p{Zl}\p{Zp}]/gu;

const escaped = (character: string) =>
  character
    .split('')
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .join('');

/** JSON of strings, numbers, arrays and objects, which reads the same as JavaScript and as Python. */
function data(value: unknown, indent: string): string {
  // A list of one flat object, as `parts` is, reads better on one line.
  const text = JSON.stringify(value, null, 2).replaceAll(
    /\[\n +\{\n((?: +".*\n)+) +\}\n +\]/g,
    (_, members: string) => `[{ ${members.trim().replaceAll(/\n +/g, ' ')} }]`,
  );
  return text.replace(ACTIVE, (found) => (found === '\n' ? `\n${indent}` : escaped(found)));
}

/** Nothing is special between single quotes in a POSIX shell, but the quote itself. */
const shellWord = (text: string) => `'${text.replaceAll("'", String.raw`'\''`)}'`;

function curl({ url, headers, body }: ExampleCall): string {
  return [
    `curl ${/[[\]{}]/.test(url) ? '--globoff ' : ''}${shellWord(url)}`,
    ...Object.entries(headers).map(([name, value]) => `-H ${shellWord(`${name}: ${value}`)}`),
    `-d ${shellWord(data(body, '  '))}`,
  ].join(' \\\n  ');
}

function javascript({ url, headers, body, id }: ExampleCall): string {
  return `const response = await fetch(${data(url, '')}, {
  method: "POST",
  headers: ${data(headers, '  ')},
  body: JSON.stringify(${data(body, '  ').replace(`"${id}"`, 'crypto.randomUUID()')}),
});
console.log(await response.text());`;
}

function python({ url, headers, body, id }: ExampleCall): string {
  return `import json, urllib.request, uuid

request = urllib.request.Request(
    ${data(url, '')},
    headers=${data(headers, '    ')},
    data=json.dumps(${data(body, '    ').replace(`"${id}"`, 'str(uuid.uuid4())')}).encode(),
)
print(urllib.request.urlopen(request).read().decode())`;
}

/** The same request in each language, with nothing to install. */
export const snippetsOf = (call: ExampleCall) => ({
  curl: curl(call),
  JavaScript: javascript(call),
  Python: python(call),
});
