/** Matched against a parameter's name in lower case, without separators. */
const CREDENTIAL_NAME =
  /^(?:key|sig|auth|code|pass|pwd)$|(?:token|secret|passw(?:or)?d|signature|credentials?|jwt|bearer|authorization|sessionid|(?:api|access|auth|secret|private|subscription|functions)key)$/;
const JSON_WEB_TOKEN = /\beyJ[\w-]+\.[\w-]+\./;

/** Whether a URL's query holds something that must not be published. */
export function hasCredential({ searchParams }: URL): boolean {
  return [...searchParams].some(
    ([name, value]) =>
      CREDENTIAL_NAME.test(name.toLowerCase().replaceAll(/[^a-z]/g, '')) || JSON_WEB_TOKEN.test(value),
  );
}
