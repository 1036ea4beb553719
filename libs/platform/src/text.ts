// A user's file is UTF-8 unless a byte order mark says that it is UTF-16. The mark itself is dropped.
export { legacyHookDecode as decodeText } from '@exodus/bytes/encoding-lite.js';
