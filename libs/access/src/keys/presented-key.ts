/**
 * The key in an `Authorization` header: a bearer token (RFC 6750), or the password of Basic (RFC 7617),
 * which is the only kind that a browser asks its user for.
 */
export function presentedKey(authorization: string): string | undefined {
  const [, scheme = '', value = ''] = /^(Bearer|Basic) +(\S+)$/i.exec(authorization) ?? [];
  if (scheme.toLowerCase() === 'bearer') return value;
  return /^[^:]*:\s*(\S+)\s*$/.exec(Buffer.from(value, 'base64').toString())?.[1];
}
