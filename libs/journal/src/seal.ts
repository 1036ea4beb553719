import { createPublicKey, type KeyObject, sign, verify } from 'node:crypto';

const SEAL = /,"seal":\{"key":"([\w-]{43})","signature":"([\w-]{86})"\}\}$/;

/** An Ed25519 public key as its 32 bytes in base64url, which is how a seal names it. */
export function publicKeyOf(key: KeyObject): string {
  return (key.type === 'public' ? key : createPublicKey(key)).export({ format: 'jwk' }).x ?? '';
}

/** Appends a `seal` member to a JSON object. It signs the body and the previous hash, and so the whole stream so far. */
export function seal(body: string, previousHash: string, privateKey: KeyObject): string {
  const signature = sign(null, signed(body, previousHash), privateKey).toString('base64url');
  return `${body.slice(0, -1)},"seal":${JSON.stringify({ key: publicKeyOf(privateKey), signature })}}`;
}

/** The public key that sealed this body at this place in its stream. Undefined if it has no seal, or a wrong signature. */
export function sealedBy(body: string, previousHash: string): string | undefined {
  const [whole, key = '', signature = ''] = SEAL.exec(body) ?? [];
  if (whole === undefined) return undefined;
  const publicKey = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x: key } });
  const unsealed = `${body.slice(0, -whole.length)}}`;
  return verify(null, signed(unsealed, previousHash), publicKey, Buffer.from(signature, 'base64url')) ? key : undefined;
}

function signed(body: string, previousHash: string): Buffer {
  return Buffer.from(`belay seal\n${previousHash}${body}`);
}
