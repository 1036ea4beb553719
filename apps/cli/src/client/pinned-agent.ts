import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { Agent, type RequestOptions } from 'node:https';
import type { Duplex } from 'node:stream';
import { type ConnectionOptions, connect } from 'node:tls';
import { ignoringErrors } from '#platform/errors';

/**
 * A data folder's own server is reached by an address that its certificate does not name. So its certificate is
 * compared with the copy that it leaves in the folder, and nothing is sent unless the two match.
 */
export class PinnedAgent extends Agent {
  constructor(private readonly certificateFile: string) {
    super();
  }

  override createConnection(options: RequestOptions, done?: (error: Error | null, stream: Duplex) => void): undefined {
    const socket = connect({ ...(options as ConnectionOptions), rejectUnauthorized: false });
    const fail = (error: Error) => done?.(error, socket.destroy());
    socket.once('error', fail).setTimeout(10_000, () => fail(new Error('no reply in time')));
    socket.once('secureConnect', () => {
      socket.off('error', fail).removeAllListeners('timeout').setTimeout(0);
      const pinned = ignoringErrors(() => new X509Certificate(readFileSync(this.certificateFile)));
      if (pinned && pinned.fingerprint256 === socket.getPeerCertificate().fingerprint256) done?.(null, socket);
      else fail(Object.assign(new Error("its certificate is not the data folder's"), { code: 'CERT_NOT_PINNED' }));
    });
  }
}
