import { Controller } from '@nestjs/common';
import { MessagePattern, Payload } from '@nestjs/microservices';
import {
  FolderQuery,
  LedgerQuery,
  RecordingQuery,
  type RunnerHostApi,
  WorkplaceQuery,
} from '#contracts/messages/runner-host';
import { MachineQueries } from './machine-queries.js';

@Controller()
export class MachineQueriesController implements RunnerHostApi {
  constructor(private readonly host: MachineQueries) {}

  @MessagePattern('describe')
  describe() {
    return this.host.describe();
  }

  @MessagePattern('repositoryConfig')
  repositoryConfig(@Payload() query: FolderQuery) {
    return this.host.repositoryConfig(query);
  }

  @MessagePattern('workplace')
  workplace(@Payload() query: WorkplaceQuery) {
    return this.host.workplace(query);
  }

  @MessagePattern('recording')
  recording(@Payload() query: RecordingQuery) {
    return this.host.recording(query);
  }

  @MessagePattern('ledger')
  ledger(@Payload() query: LedgerQuery) {
    return this.host.ledger(query);
  }
}
