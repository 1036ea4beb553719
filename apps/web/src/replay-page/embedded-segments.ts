import type { StorySegment } from '#archive/story';
import type { LoadSegment } from '../replay/cast-player.js';

/** The page holds each segment as gzipped JSON in base64, and unpacks only the one that is shown. */
export const embeddedSegment: LoadSegment = async (name, index) => {
  const base64 = document.getElementById(`segment-${encodeURIComponent(name)}-${index}`)?.textContent ?? '';
  const packed = new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]);
  return (await new Response(packed.stream().pipeThrough(new DecompressionStream('gzip'))).json()) as StorySegment;
};
