/**
 * As `URL.parse`, but only a URL that parses again. Node reads the host `éxn--a` as one that it then refuses, and
 * setting any part of such a URL fails an assertion in native code, which ends the process.
 */
export function parseUrl(text: string, base?: string): URL | null {
  const url = URL.parse(text, base);
  return url && (url.href === text || URL.canParse(url.href)) ? url : null;
}
