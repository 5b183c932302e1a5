import { generate } from 'selfsigned';

/** A self-signed certificate for these names and addresses, as `{ key, cert }`; it is its own authority. */
export async function certificateFor(hosts: string[], options = {}) {
  const altNames = hosts.map((host) =>
    /^[\d.]+$/.test(host) ? { type: 7, ip: host } : { type: 2, value: host },
  );
  const pems = await generate([{ name: 'commonName', value: 'Rollcall test' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames }],
    ...options,
  });
  return { key: pems.private, cert: pems.cert };
}
