import { IsString } from 'class-validator';
import type { NoticeGrant } from '#domain/webhooks/answers';
import { projectorService } from './projector.js';
import type { Service } from './service.js';

export class PassQuery {
  @IsString() readonly pass!: string;
}

/** Both refuse with `notice_stale` unless the pass is known, unspent and in time. */
export interface NoticePassesApi {
  readPass(query: PassQuery): Promise<NoticeGrant>;
  /** Succeeds once for all the passes of one notice. */
  spendPass(query: PassQuery): Promise<NoticeGrant>;
}

export const noticePassesService: Service<NoticePassesApi> = {
  address: projectorService.address,
  unavailable: projectorService.unavailable,
  timeoutsMs: { readPass: 5000, spendPass: 5000 },
};
