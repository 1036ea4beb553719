import { createRequire } from 'node:module';

export const { version: VERSION } = createRequire(import.meta.url)('#package') as { readonly version: string };
