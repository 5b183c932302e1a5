import type { Agent } from '@app/registry';
import { facts } from '../components/blocks.js';
import { mark } from '../components/status.js';
import { externalLink, literal, message, phrase } from '../components/text.js';
import { type Html, html } from '../html.js';
import { claimHref, hostHref } from '../links.js';

const SIGNATURES = {
  none: html`<span class="faint">The card is not signed.</span>`,
  verified: mark('live', 'verified'),
  unverified: mark('unconfirmed', 'unverified'),
};

/** What is known of the publisher, kept apart from what the card merely says. */
export function control({ host, cardUrl, servedFrom, provider, trust, foundBy }: Agent): Html {
  return facts({
    Host: html`${literal(host)} · <a href="${hostHref(host)}">All its agents</a>`,
    Card: externalLink(cardUrl),
    'Served from': servedFrom && externalLink(servedFrom),
    Owner: trust.ownerVerified
      ? html`${mark('live', 'verified')} Someone has proved control of this host.`
      : html`<span class="faint">Nobody has proved control of this host.</span>
          <a href="${claimHref(cardUrl)}">Claim it</a>`,
    Signature: [SIGNATURES[trust.signature], ' ', message(trust.signatureDetail ?? '')],
    Provider:
      provider &&
      html`${phrase(provider.organization)} ${provider.url && externalLink(provider.url)}
        <span class="faint">(the card's own word)</span>`,
    'Found through': html`${phrase(foundBy.hook)} <span class="faint">from</span> ${literal(foundBy.from)}`,
  });
}
