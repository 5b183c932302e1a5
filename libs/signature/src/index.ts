import type { SignatureTools, SignedDocument } from './check-signature.js';

export type { SignatureTools } from './check-signature.js';
export type { JWK as PublicKey } from 'jose';
export { type SignatureCheck, signatureReasons, signatureRules } from './outcome.js';

/** Few cards are signed, so the cryptography and the SDK are loaded when the first one is met. */
export async function checkSignature(document: SignedDocument, tools: SignatureTools) {
  return (await import('./check-signature.js')).checkSignature(document, tools);
}
