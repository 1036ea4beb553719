import type { Exported } from '#archive/custody';
import type { Config } from '#config/config';
import type { OidcSettings } from '#config/gateway-settings';
import type { InfrastructureReport } from '#contracts/messages/health';
import type { SharedDocument } from '#platform/shared-document';
import type { Transport } from '#messaging/transport/transport';
import type { Log } from '#platform/log';

export const GATEWAY_OPTIONS = Symbol('GatewayOptions');

export interface GatewayOptions {
  readonly transport: Transport;
  readonly log: Log;
  readonly runnerId: string;
  /** The owner's token. */
  readonly token: string;
  readonly namedTokens: SharedDocument;
  /** 0 picks a free port. */
  readonly port: number;
  /** A command started the server, on any free port. */
  readonly isOnDemand?: boolean;
  /** The file need not exist. */
  readonly configFile: string;
  /** The config as it was when the server started. */
  readonly config: Config;
  /** The contents of the files that `gateway.tls` names. */
  readonly tls: { readonly cert: string; readonly key: string } | undefined;
  /** `gateway.oidc`, with the client's secret read from its file. */
  readonly oidc: OidcSettings | undefined;
  /** The public key that this installation's seals are checked against, if the gateway was given it. */
  readonly sealKey: () => string | undefined;
  /** Looks at the journal, the NATS nodes and the certificates, for `belay doctor`. */
  readonly inspectInfrastructure: () => Promise<InfrastructureReport>;
  /** Rejects if the supervisor in this process cannot use its journal. Missing where it has a process of its own. */
  readonly checkSupervisor?: (() => Promise<unknown>) | undefined;
  /** Records that a run is being exported. Throws if it cannot. */
  readonly exported: (entry: Exported) => void;
}
