import { asFailure } from './api.js';
import { toast } from '../ui/toasts.js';

const KEEP_DOWNLOAD_MS = 60_000;

/** The content is fetched first, because a plain link cannot send the token. A failure is shown under `title`. */
export async function download(title: string, fileName: string, fetchContent: () => Promise<Blob>): Promise<void> {
  try {
    const href = URL.createObjectURL(await fetchContent());
    Object.assign(document.createElement('a'), { href, download: fileName }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
  } catch (error) {
    toast({ tone: 'bad', title, text: asFailure(error).message });
  }
}
