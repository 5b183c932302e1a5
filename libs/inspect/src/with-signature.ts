import type { CardDocument } from '@app/discovery';
import { checkSignature, signatureRules, type SignatureTools } from '@app/signature';
import type { CheckedDocument } from './observation.js';

/** The document with its signature checked. One that fails is a finding, never a reason to delist. */
export async function withSignature(document: CardDocument, tools: SignatureTools): Promise<CheckedDocument> {
  if (!document.card.signed) return document;
  const signature = await checkSignature(
    { ...document, interfaces: document.card.profile.interfaces },
    tools,
  );
  if (signature.status === 'verified') return { ...document, signature };
  const finding = signatureRules.finding('signature-unverified', '/signatures', signature.detail);
  return { ...document, signature, findings: [...document.findings, finding] };
}
