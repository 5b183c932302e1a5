import { createSocket } from 'node:dgram';
import { once } from 'node:events';

const TYPE_A = 1;
const TYPE_TXT = 16;

/** Starts a DNS server on loopback (RFC 1035 §4.1). `addresses` and `texts` map names to what it answers. */
export async function startDns() {
  const socket = createSocket('udp4');
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  const dns = {
    server: `127.0.0.1:${socket.address().port}`,
    addresses: {},
    texts: {},
    stop: () => socket.close(),
  };

  function dataFor(name, type) {
    if (type === TYPE_TXT) return (dns.texts[name] ?? []).map((text) => [text.length, ...Buffer.from(text)]);
    return type === TYPE_A && dns.addresses[name] ? [dns.addresses[name].split('.').map(Number)] : [];
  }

  socket.on('message', (query, { port, address }) => {
    const labels = [];
    let at = 12;
    for (; query[at] !== 0; at += query[at] + 1)
      labels.push(query.toString('ascii', at + 1, at + 1 + query[at]));
    const type = query.readUInt16BE(at + 1);
    const records = dataFor(labels.join('.').toLowerCase(), type).map((data) =>
      Buffer.from([0xc0, 12, 0, type, 0, 1, 0, 0, 0, 0, 0, data.length, ...data]),
    );
    const header = Buffer.from([query[0], query[1], 0x81, 0x80, 0, 1, 0, records.length, 0, 0, 0, 0]);
    socket.send(Buffer.concat([header, query.subarray(12, at + 5), ...records]), port, address);
  });
  return dns;
}
