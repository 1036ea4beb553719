export const UNMEASURED = 'unmeasured';

/** With commas. It avoids `Intl`, whose first use slows a command's start. */
export function countInWords(count: number | null, ifNone = UNMEASURED): string {
  return count === null ? ifNone : String(count).replace(/\B(?=(?:\d{3})+$)/g, ',');
}

/** An amount under a dollar keeps four places, so that a short job does not read as free. */
export function dollarsInWords(usd: number): string {
  if (usd > 0 && usd < 0.0001) return '<$0.0001';
  const [whole = '', fraction = ''] = usd.toFixed(usd < 1 ? 4 : 2).split('.');
  return `$${countInWords(Number(whole))}.${fraction.replace(/(?<=..)0+$/, '')}`;
}
