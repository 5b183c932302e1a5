import { shopSites } from '../crawl/site.js';

export const domainOf = (number) => `shop-${number}.test`;
export const numberOf = (domain) => Number(/^shop-(\d+)\./.exec(domain)?.[1]);
export const hangs = (number) => number % 50 === 25;

/** The same sites as in a first crawl, told apart by their names, so that a few addresses can serve any number. */
export default () => {
  const answer = shopSites();
  return (request) => {
    const { host } = request.headers;
    const index = numberOf(host);
    return hangs(index) ? { hangs: true } : answer({ ...request, host: { index, origin: `http://${host}` } });
  };
};
