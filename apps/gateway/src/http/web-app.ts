import type { NestExpressApplication } from '@nestjs/platform-express';
import { packageFile } from '#platform/package-file';

const BUILT_APP = packageFile('dist/web');

/** Inline styles are allowed because the terminal emulator writes its colours into style elements. */
const CONTENT_POLICY = [
  "default-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

export const SAFETY_HEADERS = {
  'Cache-Control': 'no-store',
  'Content-Security-Policy': CONTENT_POLICY,
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
};

/** The app's files hold no data, so they need no token. */
export function serveWebApp(app: NestExpressApplication): void {
  app.useStaticAssets(BUILT_APP, {
    setHeaders(response: { setHeader(name: string, value: string): unknown }, path: string) {
      // An asset's name changes with its contents, so it can be cached for ever.
      if (path.startsWith(`${BUILT_APP}/assets/`)) response.setHeader('Cache-Control', 'max-age=31536000, immutable');
    },
  });
}
