/** What each exit code tells a script. */
export const EXIT = { failed: 1, usage: 2, unavailable: 3, denied: 4, notFound: 5 } as const;

export const EXIT_HELP = `Exit codes:
  0  success                  3  no answer, or try again later
  1  the result is a failure  4  the key is missing or not enough
  2  wrong usage or input     5  not found`;

export function exitCodeOf(httpStatus: number): number {
  if (httpStatus === 401 || httpStatus === 403) return EXIT.denied;
  if (httpStatus === 404 || httpStatus === 410) return EXIT.notFound;
  if (httpStatus === 409) return EXIT.failed;
  return httpStatus === 429 || httpStatus >= 500 ? EXIT.unavailable : EXIT.usage;
}
